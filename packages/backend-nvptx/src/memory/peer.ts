import { OffloadError } from "@offload-ts/core/plugin";
import type { Context } from "../context.ts";
import type { Device } from "../device.ts";
import type { Address } from "../driver/api.ts";
import { STATUS } from "../driver/constants.ts";
import type { Stream } from "../stream.ts";

/** For each context, whether it reaches each peer that it has been asked about. */
const links = new WeakMap<Context, WeakMap<Context, boolean>>();

function link(context: Context, peer: Context): boolean {
  const driver = context.enter();
  if (
    !context.get("cuDeviceCanAccessPeer", (out) => driver.cuDeviceCanAccessPeer(out, context.found.id, peer.found.id))
  )
    return false;
  // Other code in the process may have enabled it. It can also fail for good, as when a card has too many peers.
  const status = driver.cuCtxEnablePeerAccess(peer.handle, 0);
  return status === STATUS.SUCCESS || status === STATUS.PEER_ACCESS_ALREADY_ENABLED;
}

/** Copies from another GPU's memory to that of the stream's. Throws `UNSUPPORTED` where the two have no direct link. */
export function copyFromPeer(stream: Stream, to: Address, peer: Device, from: Address, bytes: number): void {
  const { context } = stream.device;
  const known = links.get(context) ?? new WeakMap<Context, boolean>();
  links.set(context, known.set(peer.context, known.get(peer.context) ?? link(context, peer.context)));
  if (!known.get(peer.context))
    throw new OffloadError("UNSUPPORTED", "The driver has no peer access between the two GPUs.");
  const status = context.enter().cuMemcpyPeerAsync(to, context.handle, from, peer.context.handle, bytes, stream.handle);
  context.check(status, "cuMemcpyPeerAsync");
}

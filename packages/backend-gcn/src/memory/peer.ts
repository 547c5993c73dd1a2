import { OffloadError, type Span } from "@offload-ts/core/plugin";
import type { FoundDevice } from "../discovery.ts";
import type { Address } from "../driver/api.ts";
import { AGENT_POOL_INFO, POOL_ACCESS, STATUS } from "../driver/constants.ts";
import type { Stream } from "../stream.ts";
import { addressOf } from "./transfer.ts";

/** Opens an allocation to every GPU that can reach its pool, and tells whether `guest` is now among them. */
function open({ host: { system, gpus }, pool }: FoundDevice, memory: Address, guest: FoundDevice): boolean {
  const able = gpus.filter((agent) => {
    const info = system.info("hsa_amd_agent_memory_pool_get_info", (hsa, ...rest) =>
      hsa.hsa_amd_agent_memory_pool_get_info(agent, pool.handle, ...rest),
    );
    return info.number(AGENT_POOL_INFO.ACCESS) !== POOL_ACCESS.NEVER_ALLOWED;
  });
  // A module's variable is from no pool, and cannot be opened.
  return able.includes(guest.agent) && system.hsa.hsa_amd_agents_allow_access(able, memory) === STATUS.SUCCESS;
}

/** Copies from another GPU's memory to that of the stream's. Throws `UNSUPPORTED` unless each reaches the other's. */
export function copyFromPeer(stream: Stream, to: Span<Address>, peer: FoundDevice, from: Span<Address>): void {
  const { found } = stream.device;
  if (found.host !== peer.host || !open(found, to.memory, peer) || !open(peer, from.memory, found)) {
    throw new OffloadError("UNSUPPORTED", "The two GPUs cannot reach each other's memory.");
  }
  stream.copy("in", addressOf(to), addressOf(from), to.bytes, peer.agent);
}

import type { Awaitable, Launch } from "@offload-ts/core/plugin";
import type { Context } from "../context.ts";
import type { Address, Handle } from "../driver/api.ts";
import { FUNC_ATTRIBUTE } from "../driver/constants.ts";
import type { Stream } from "../stream.ts";

/** Launches one entry of one module. All that is the same for each launch is worked out when it is made. */
export interface Launcher {
  launch(launch: Launch<Address>, stream: Stream): Awaitable<void>;
}

/** A kernel gets more than 48 KiB of team memory only if it has asked beforehand. */
export function allowSharedBytes(context: Context, fn: Handle, bytes: number): void {
  const status = context.enter().cuFuncSetAttribute(fn, FUNC_ATTRIBUTE.MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
  context.check(status, `Asking for ${bytes} bytes of team memory`);
}

/** Whether the kernel may write in place to an array that a later upload would stage. */
export function writesHost({ entry, args }: Launch<Address>, stream: Stream): boolean {
  for (let position = 0; position < args.length; position++) {
    const arg = args[position]!;
    if (typeof arg !== "object" || arg.host === undefined || entry.access[position] !== "readwrite") continue;
    if (arg.span === undefined && !stream.device.reachable.has(arg.host.buffer)) return true;
  }
  return false;
}

/** What a trace says of a launch beyond its event, for `offload profile`. */
import type { HostRange } from "../memory/host-buffer.ts";
import type { Scheduler } from "../queue/scheduler.ts";
import { isOperand } from "./arguments.ts";
import type { Plan } from "./plan.ts";

/** A longer array is sampled, so that tracing stays cheap beside its copy. */
const DIGEST_BYTES = 2 ** 16;

const bufferNumbers = new WeakMap<object, number>();
let buffers = 0;

/** The bytes of the arrays that the kernel touches, each counted once. */
export function touchedBytes({ args, access }: Plan): number {
  return args.reduce<number>(
    (sum, argument, at) => sum + (isOperand(argument) && access[at] !== "none" ? argument.end - argument.start : 0),
    0,
  );
}

/** Notes the arrays that were copied for this launch alone, while the host holds what was copied. */
export function traceStaging({ device }: Scheduler, plan: Plan, direction: "to" | "from"): void {
  const { trace } = device.session.events;
  const staging = plan.placement?.staging;
  if (trace === undefined || staging === undefined) return;
  const { name, params } = plan.slot.entry;
  for (const { host } of direction === "to" ? staging.uploads : staging.downloads) {
    const { owner, start, end } = host;
    if (!bufferNumbers.has(owner)) bufferNumbers.set(owner, ++buffers);
    const inside = params.filter((_, at) => {
      const argument = plan.args[at]!;
      return isOperand(argument) && argument.owner === owner && argument.start >= start && argument.end <= end;
    });
    trace.mark(device.id, "staging", `${name}: ${direction} device`, {
      kernel: name,
      params: inside.map((param) => param.name),
      array: `${bufferNumbers.get(owner)}:${start}`,
      direction,
      bytes: end - start,
      digest: digestOf(host),
    });
  }
}

/** FNV-1a. The stride is odd, so the samples fall on every byte of an element. */
function digestOf({ owner, start, end }: HostRange): number {
  const bytes = owner.bytes(start, Math.min(end, start + 2 ** 30));
  const stride = Math.ceil(bytes.length / DIGEST_BYTES) | 1;
  let digest = 0x811c9dc5;
  for (let at = 0; at < bytes.length; at += stride) digest = Math.imul(digest ^ bytes[at]!, 0x01000193);
  return digest >>> 0;
}

/** What a trace says of a launch beyond its event, for `offload profile`. */
import type { HostRange } from "../memory/host-buffer.ts";
import { pieces } from "../memory/transfer.ts";
import type { Scheduler } from "../queue/scheduler.ts";
import type { Trace } from "../trace.ts";
import { isOperand } from "./arguments.ts";
import type { Plan } from "./plan.ts";

const bufferNumbers = new WeakMap<object, number>();
let buffers = 0;

/** The bytes of the arrays that the kernel touches, each counted once. */
export function touchedBytes({ args, access }: Plan): number {
  return args.reduce<number>(
    (sum, argument, at) => sum + (isOperand(argument) && access[at] !== "none" ? argument.end - argument.start : 0),
    0,
  );
}

/**
 * Notes the arrays that were copied for this launch alone, while the host holds what was copied. It is not for a
 * launch that stands in for another, whose copies no `data` region would save.
 */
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
      digest: digestOf(trace, host),
    });
  }
}

/** Every byte counts: the host may have changed only one element. */
function digestOf(trace: Trace, host: HostRange): number {
  let digest = 0;
  for (const { start, end } of pieces(host)) digest = trace.checksum(host.owner.bytes(start, end), digest);
  return digest;
}

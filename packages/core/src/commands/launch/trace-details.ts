/** What a trace says of a launch beyond its event, for `offload profile`. */
import type { Tracer } from "../../events.ts";
import type { HostRange } from "../../memory/host-buffer.ts";
import { pieces } from "../../memory/transfer.ts";
import { isArray, type Placed, type Staging } from "./placement.ts";
import type { Plan } from "./plan.ts";

const bufferNumbers = new WeakMap<object, number>();
let buffers = 0;

/** The bytes of the arrays that the kernel touches, each counted once. */
export function touchedBytes(arrays: readonly Placed[]): number {
  return arrays.reduce((sum, { effect, start, end }) => sum + (effect === "keep" ? 0 : end - start), 0);
}

/**
 * Notes the arrays that were copied for this launch alone, while the host holds what was copied. It is not for a
 * launch that stands in for another, whose copies no `data` region would save.
 */
export function traceStaging({ device, entry, standsIn }: Plan, staging: Staging, direction: "to" | "from"): void {
  const { trace } = device.session.events;
  if (trace === undefined || standsIn) return;
  const { name, params } = entry;
  for (const { host } of direction === "to" ? staging.uploads : staging.downloads) {
    const { owner, start, end } = host;
    if (!bufferNumbers.has(owner)) bufferNumbers.set(owner, ++buffers);
    const inside = params.filter((_, at) => {
      const argument = staging.args[at]!;
      return isArray(argument) && argument.owner === owner && argument.start >= start && argument.end <= end;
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
function digestOf(trace: Tracer, host: HostRange): number {
  let digest = 0;
  for (const { start, end } of pieces(host)) digest = trace.checksum(host.owner.bytes(start, end), digest);
  return digest;
}

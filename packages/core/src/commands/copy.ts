/** The commands of `copy` and `fill`. A mapped array is read where it is newest, and written wherever it is. */
import type { Steps } from "../awaitable.ts";
import { badArgument } from "../checks.ts";
import { hasGaps } from "../data/shaped.ts";
import { structOf } from "../data/struct-array.ts";
import { arrayOfValues, isBigIntType, type TypedArray } from "../elements.ts";
import type { DeviceState } from "../memory/device.ts";
import { runsOf } from "../memory/lattice.ts";
import type { Operand } from "../memory/operand.ts";
import { fillOnDevice } from "../memory/transfer.ts";
import { Command, type Executor, NOTHING } from "../scheduler/operation.ts";
import { checkCopy, readCopied, stridedOf } from "./copied-arrays.ts";
import { copyOnDevices, newestParts, onDeviceOf, type Part, partsOf, read, readsOf, write, writesOf } from "./parts.ts";
import { planStridedCopy, planStridedFill } from "./strided-copy.ts";

/** The `origin` of a copy or a fill with no gaps. */
export class DenseTransfer {
  readonly to: Operand;
  /** Bytes are the pattern of a fill. */
  readonly source: Operand | Uint8Array;

  constructor(to: Operand, source: Operand | Uint8Array) {
    this.to = to;
    this.source = source;
  }
}

export function planCopy(device: DeviceState, destination: unknown, source: unknown): Command<void> {
  const target = readCopied(device, destination, "The destination of copy");
  const origin = readCopied(device, source, "The source of copy");
  checkCopy(target, origin);
  const [to, from] = [target.operand, origin.operand];
  if (to.length === 0) return NOTHING;
  const shape = (target.shaped ?? origin.shaped)?.shape;
  if (shape !== undefined) {
    const sides = [stridedOf(target, shape), stridedOf(origin, shape)] as const;
    if (runsOf(sides[0].elements, sides[1].elements).count > 1) return planStridedCopy(device, ...sides);
  }
  const [sources, targets] = [newestParts(device, from), partsOf(device, to)];
  const uses = [...readsOf(from, sources), ...writesOf(to, targets, sources)];
  return new Command(uses, ({ queue }) => copySteps(queue, to, from, sources, targets), {
    origin: new DenseTransfer(to, from),
  });
}

/** The host's bytes go first, then the newer parts over them, and last the destination's own device copies. */
function* copySteps(queue: Executor, to: Operand, from: Operand, sources: Part[], targets: Part[]): Steps {
  const whole = sources.findLastIndex(({ start, end }) => start === from.start && end === from.end);
  if (from.host !== undefined && whole < 0) {
    if (to.host === undefined) yield* write(queue, targets[0]!, from);
    else {
      yield queue.drain();
      for (const { owner, end } of [to, from]) owner.checkAttached(end);
      to.host.set(from.host as never);
    }
  }
  for (const part of sources.slice(Math.max(whole, 0))) {
    const range = { start: part.start - from.start + to.start, end: part.end - from.start + to.start };
    if (to.host === undefined) yield* copyOnDevices(queue, { ...targets[0]!, ...range }, part);
    else yield* read(queue, part, { owner: to.owner, ...range });
  }
  if (to.host === undefined) return;
  for (const part of targets) {
    if (!part.storage.inPlace) yield* write(queue, part, { owner: to.owner, start: part.start, end: part.end });
  }
}

export function planFill(device: DeviceState, array: unknown, value: unknown): Command<void> {
  const target = readCopied(device, array, "The array of fill");
  const { operand, shaped, struct } = target;
  if (struct !== undefined) {
    const element = structOf(struct, value, "The value of fill");
    return operand.length === 0 ? NOTHING : planStridedFill(device, stridedOf(target), element);
  }
  const wanted = isBigIntType(operand.type) ? "bigint" : "number";
  if (typeof value !== wanted) throw badArgument("The value of fill", `a ${wanted}`, value);
  if (operand.length === 0) return NOTHING;
  const element = arrayOfValues(operand.type, [value as number | bigint]);
  if (shaped !== undefined && hasGaps(shaped)) return planStridedFill(device, stridedOf(target), element.buffer);
  const parts = partsOf(device, operand);
  const origin = new DenseTransfer(operand, new Uint8Array(element.buffer));
  return new Command(writesOf(operand, parts), ({ queue }) => fillSteps(queue, operand, parts, element), { origin });
}

function* fillSteps(queue: Executor, operand: Operand, parts: readonly Part[], element: TypedArray): Steps {
  if (operand.host !== undefined) {
    yield queue.drain();
    operand.owner.checkAttached(operand.end);
    operand.host.fill(element[0] as never);
  }
  const pattern = new Uint8Array(element.buffer);
  for (const part of parts) {
    if (part.storage.inPlace) continue;
    if (operand.host === undefined || (part.start % pattern.length === 0 && part.end % pattern.length === 0)) {
      yield* onDeviceOf(queue, part, (there) => fillOnDevice(there, part.storage, part, pattern));
    } else yield* write(queue, part, { owner: operand.owner, start: part.start, end: part.end });
  }
}

/** The arguments of `copy` and `fill`: flat arrays, shaped ones, and arrays of structs. */
import { type DopeVector, hasDistinctElements, isShaped, readShaped, rowMajor, volumeOf } from "../data/shaped.ts";
import { structMemoryOf } from "../data/struct-array.ts";
import type { StructLayout } from "../data/struct-layout.ts";
import { windowOf } from "../data/windows.ts";
import { elementBytes, holds } from "../elements.ts";
import { OffloadError } from "../errors.ts";
import type { DeviceState } from "../memory/device.ts";
import { latticeOf } from "../memory/lattice.ts";
import { type Operand, requireOperand } from "../memory/operand.ts";
import type { Strided } from "./strided-copy.ts";

export interface CopiedArray {
  /** Of a shaped array, its window; of structs, their bytes. */
  readonly operand: Operand;
  /** Within the operand. */
  readonly shaped: DopeVector | undefined;
  readonly struct: StructLayout | undefined;
}

function readOperand(device: DeviceState, value: unknown, what: string): Operand {
  const operand = requireOperand(value, what);
  if (operand.host !== undefined || operand.allocation.device.session === device.session) return operand;
  throw new OffloadError("ARGUMENT", `${what} is a DeviceArray of another runtime. Copy through a host array.`);
}

export function readCopied(device: DeviceState, value: unknown, what: string): CopiedArray {
  if (!isShaped(value)) {
    const memory = structMemoryOf(value);
    return { operand: readOperand(device, memory?.views.u8 ?? value, what), shaped: undefined, struct: memory?.layout };
  }
  const array = readShaped(value, what);
  const { type, shape, stride, offset, first } = array;
  const operand = { ...readOperand(device, windowOf(array), what), type };
  return { operand, shaped: { shape, stride, offset: offset - first }, struct: undefined };
}

function countOf({ operand, shaped, struct }: CopiedArray): number {
  return shaped ? volumeOf(shaped.shape) : operand.length / (struct?.bytes ?? 1);
}

function describe(array: CopiedArray): string {
  const { operand, shaped, struct } = array;
  return `${struct?.text ?? operand.type}[${shaped?.shape.join("][") ?? countOf(array)}]`;
}

/** Throws `ARGUMENT` unless one can be copied to the other. A flat array takes the other's shape, row by row. */
export function checkCopy(to: CopiedArray, from: CopiedArray): void {
  const [a, b] = [to.operand.type, from.operand.type];
  const isOneType = (holds(a, b) || holds(b, a)) && to.struct?.text === from.struct?.text;
  const isOneShape =
    to.shaped && from.shaped ? `${to.shaped.shape}` === `${from.shaped.shape}` : countOf(to) === countOf(from);
  if (!isOneType || !isOneShape) {
    const [measure, advice] = to.shaped || from.shaped ? ["shape", "a smaller shape"] : ["length", "subarray"];
    throw new OffloadError(
      "ARGUMENT",
      `copy needs arrays of one type and ${measure}, but the destination is ${describe(to)} and the source is ` +
        `${describe(from)}. Use ${advice} to copy a part.`,
    );
  }
  if (to.shaped === undefined || to.operand.length === 0 || hasDistinctElements(to.shaped)) return;
  throw new OffloadError(
    "ARGUMENT",
    `The destination of copy has the shape [${to.shaped.shape.join(", ")}] and the stride ` +
      `[${to.shaped.stride.join(", ")}], so its axes overlap, and an element could get several values. Make each ` +
      "stride longer than the shorter ones reach.",
  );
}

/** A flat array that is not empty gets this shape. */
export function stridedOf(array: CopiedArray, shape: readonly number[] = [countOf(array)]): Strided {
  const { operand, shaped = { shape, stride: rowMajor(shape), offset: 0 }, struct } = array;
  return { operand, elements: latticeOf(shaped, operand.start, struct?.bytes ?? elementBytes(operand.type)) };
}

/** The discrete Fourier transform: its arguments, and the choice of algorithm. */
import { kernel } from "@offload-ts/compiler";
import { OffloadError, type Queue, type Shaped } from "@offload-ts/core";
import { isShaped, runSequence, type Sequence } from "@offload-ts/core/internal";
import { type AlgorithmOptions, type AnyArray, checkArray, checkFlag, coincide, overlap } from "../arguments.ts";
import { memoised } from "../memoised.ts";
import { type CheckedShaped, checkDistinct, checkShaped, describeShaped } from "../shaped-arguments.ts";
import { bluestein } from "./bluestein.ts";
import type { Real } from "./complex.ts";
import { isSmooth } from "./plan.ts";
import { type Rows, stockham } from "./stockham.ts";

export interface FftOptions extends AlgorithmOptions {
  /** The inverse transform, which divides by the length. */
  readonly inverse?: boolean | undefined;
}

/** A row that Bluestein's transform has padded still has fewer than 2^32 numbers. */
const MAX_PADDED_LENGTH = 2 ** 29;

const copyIn = /* @__PURE__ */ memoised((real: Real) => {
  const type = `${real as "f32"}[][]` as const;
  return kernel(
    { to: type, from: type },
    ({ to, from }, { i, j }) => {
      to[i]![j] = from[i]![j]!;
    },
    { name: "fft-copy", unchecked: true },
  );
});

/** A flat array is one row. */
function checkSignal(sequence: Sequence, role: string, value: unknown): CheckedShaped {
  const shaped = isShaped(value) ? value : { data: value, shape: [checkArray(sequence, role, value).length] };
  const array = checkShaped(sequence, role, shaped);
  const { type, shape } = array;
  const refuse = (rule: string): OffloadError =>
    new OffloadError("ARGUMENT", `The ${role} of fft is ${describeShaped(array)}, but must ${rule}.`);
  if (type !== "f32" && type !== "f64") throw refuse("hold f32 or f64");
  if (shape.length !== 1 && shape.length !== 2) throw refuse("have the shape [2 * points] or [rows, 2 * points]");
  if (shape.at(-1)! % 2 !== 0) throw refuse("have rows of an even length: a real and an imaginary part for each point");
  return array;
}

function rowsOf(out: CheckedShaped, input: CheckedShaped): Rows {
  const isAlike = out.shape.length === input.shape.length && out.shape.every((each, at) => each === input.shape[at]);
  if (out.type !== input.type || !isAlike) {
    const message = `The output of fft is ${describeShaped(out)}, but must be ${describeShaped(input)}, as its input is.`;
    throw new OffloadError("ARGUMENT", message);
  }
  const [rows, length] = [input.shape.at(-2) ?? 1, input.shape.at(-1)! / 2];
  if (length > MAX_PADDED_LENGTH && !isSmooth(length)) {
    const message = `A row of fft has ${length} points, but with a prime factor above 13 it may have at most 2^29.`;
    throw new OffloadError("ARGUMENT", message);
  }
  return { real: input.type as Real, rows, length };
}

/** Its rows are runs of memory that follow one another. */
function isDense({ shape, stride }: CheckedShaped): boolean {
  return stride.at(-1) === 1 && (shape.length === 1 || shape[0] === 1 || stride[0] === shape[1]);
}

function transform(sequence: Sequence, shape: Rows, out: AnyArray, input: AnyArray, inverse: boolean): void {
  if (isSmooth(shape.length)) stockham(sequence, shape)(out, input, shape.rows, inverse);
  else bluestein(sequence, shape, out, input, inverse);
}

/**
 * Stores the discrete Fourier transform of `input` in `out`, which may be the same array. Each point is a real and an
 * imaginary part, and each row of a shaped array is transformed alone. The sign and the scaling are NumPy's.
 *
 * @example
 * const points = Float32Array.of(1, 0, 2, 0, 3, 0, 4, 0);
 * await fft(device, points, points); // 10, 0, -2, 2, -2, 0, -2, -2
 */
export function fft(on: Queue, out: AnyArray | Shaped, input: AnyArray | Shaped, options?: FftOptions): Promise<void> {
  return runSequence(on, { name: "fft", options, optionKeys: ["inverse"], written: [out] }, (sequence) => {
    const [written, read] = [checkSignal(sequence, "output", out), checkSignal(sequence, "input", input)];
    const inverse = checkFlag(sequence, "inverse");
    const shape = rowsOf(written, read);
    const { real, rows, length } = shape;
    if (rows === 0 || length === 0) return undefined;

    // What the passes cannot take as it lies goes through a dense copy.
    const scatters = !isDense(written);
    if (scatters) checkDistinct(sequence, "output", written);
    const isInPlace = !scatters && coincide(written.span, read.span);
    const gathers = !isDense(read) || (overlap(written.span, read.span) && !isInPlace);
    const range = [rows, 2 * length] as const;
    const dense = gathers || scatters ? sequence.scratch(real, rows * 2 * length) : undefined;
    const asRows = ({ data, stride, offset }: CheckedShaped): Shaped => {
      return { data, shape: range, stride: [stride.at(-2) ?? 0, stride.at(-1)!], offset };
    };
    const copy = (to: Shaped, from: Shaped): void => sequence.run(copyIn(real), range, { to, from } as never);

    if (!scatters) sequence.map([read.span.array], [written.span.array]);
    else if (!gathers) sequence.map([read.span.array], []);
    if (gathers) copy({ data: dense!, shape: range }, asRows(read));
    transform(sequence, shape, scatters ? dense! : written.span.array, gathers ? dense! : read.span.array, inverse);
    if (scatters) copy(asRows(written), { data: dense!, shape: range });
    return undefined;
  });
}

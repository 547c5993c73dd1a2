/**
 * Bluestein's transform, for a length with a large prime factor. Since 2jk is j² + k² - (k - j)², a transform is a
 * convolution with a chirp, between two products with it. Transforms of a power of two make the convolution.
 */
import { helper, kernel } from "@offload-ts/compiler";
import type { Sequence } from "@offload-ts/core/internal";
import type { AnyArray } from "../arguments.ts";
import { memoised } from "../memoised.ts";
import { type Complex, type Real, rootOfUnityIn, times } from "./complex.ts";
import { type Rows, stockham } from "./stockham.ts";

/** Padding makes rows up to four times as long, so a large batch goes through scratch memory a part at a time. */
const PART_BYTES = 2 ** 26;

function pointOf(array: Float32Array, at: number): Complex {
  return { re: array[2 * at]!, im: array[2 * at + 1]! };
}

function setPoint(array: Float32Array, at: number, { re, im }: Complex): void {
  array[2 * at] = re;
  array[2 * at + 1] = im;
}

/** As in Stockham's passes, `sign` conjugates the input and the output of an inverse. */
const kernelsIn = /* @__PURE__ */ memoised((real: Real) => {
  const root = rootOfUnityIn(real);
  const type = real as "f32";
  const array = `${type}[]` as const;
  const sizes = { length: "u32", padded: "u32", firstRow: "u32" } as const;
  // The square is reduced as a whole number, and in two parts, since it may pass 2^53.
  const chirpAt = helper(
    (at: number, length: number): Complex => {
      const high = (at * (at >> 16)) % (2 * length);
      return root((high * 2 ** 16 + at * (at & 0xffff)) % (2 * length), 2 * length);
    },
    () => [root],
  );
  return {
    /** The filter is the chirp's conjugate, from both ends of a padded row. */
    makeChirp: kernel(
      { chirp: array, filter: array, length: "u32", padded: "u32" },
      ({ chirp, filter, length, padded }, { i }) => {
        const distance = Math.min(i, padded - i);
        const { re, im } = chirpAt(distance, length);
        if (i < length) setPoint(chirp, i, { re, im });
        setPoint(filter, i, distance < length ? { re, im: -im } : { re: 0, im: 0 });
      },
      { name: "fft-chirp", unchecked: true, uses: () => [chirpAt, setPoint] },
    ),
    pad: kernel(
      { work: array, x: array, chirp: array, sign: type, ...sizes },
      ({ work, x, chirp, sign, length, padded, firstRow }, { i, j }) => {
        if (j < length) {
          const { re, im } = pointOf(x, (firstRow + i) * length + j);
          setPoint(work, i * padded + j, times({ re, im: im * sign }, pointOf(chirp, j)));
        } else {
          setPoint(work, i * padded + j, { re: 0, im: 0 });
        }
      },
      { name: "fft-pad", unchecked: true, uses: () => [pointOf, setPoint, times] },
    ),
    applyFilter: kernel(
      { work: array, filter: array, padded: "u32" },
      ({ work, filter, padded }, { i, j }) => {
        setPoint(work, i * padded + j, times(pointOf(work, i * padded + j), pointOf(filter, j)));
      },
      { name: "fft-filter", unchecked: true, uses: () => [pointOf, setPoint, times] },
    ),
    trim: kernel(
      { y: array, work: array, chirp: array, sign: type, scale: type, ...sizes },
      ({ y, work, chirp, sign, scale, length, padded, firstRow }, { i, j }) => {
        const { re, im } = times(pointOf(work, i * padded + j), pointOf(chirp, j));
        setPoint(y, (firstRow + i) * length + j, { re: re * scale, im: im * (sign * scale) });
      },
      { name: "fft-trim", unchecked: true, uses: () => [pointOf, setPoint, times] },
    ),
  };
});

/** The output may be the input, but must not overlap it otherwise. */
export function bluestein(sequence: Sequence, shape: Rows, y: AnyArray, x: AnyArray, inverse: boolean): void {
  const { real, rows, length } = shape;
  const { makeChirp, pad, applyFilter, trim } = kernelsIn(real);
  // The filter's two ends may share a point, where they are equal.
  const padded = 2 ** Math.ceil(Math.log2(2 * length - 2));
  const rowBytes = padded * (real === "f32" ? 8 : 16);
  const fitting = Math.floor(Math.min(PART_BYTES, sequence.manifest.limits.arrayBytes) / rowBytes);
  const partRows = Math.min(rows, Math.max(1, fitting));
  const chirp = sequence.scratch(real, 2 * length);
  const filter = sequence.scratch(real, 2 * padded);
  const work = sequence.scratch(real, 2 * partRows * padded);
  const transform = stockham(sequence, { real, rows: partRows, length: padded });
  const [sign, scale] = inverse ? [-1, 1 / length] : [1, 1];

  sequence.run(makeChirp, padded, { chirp, filter, length, padded } as never);
  transform(filter, filter, 1, false);
  for (let firstRow = 0; firstRow < rows; firstRow += partRows) {
    const count = Math.min(partRows, rows - firstRow);
    const common = { work, chirp, sign, length, padded, firstRow };
    sequence.run(pad, [count, padded], { ...common, x } as never);
    transform(work, work, count, false);
    sequence.run(applyFilter, [count, padded], { work, filter, padded } as never);
    transform(work, work, count, true);
    sequence.run(trim, [count, length], { ...common, y, scale } as never);
  }
}

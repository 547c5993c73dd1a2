/** The matrix product. It is the plain loop: the compiler tiles it, packs its operands, and finds the matrix units. */
import { kernel } from "@offload-ts/compiler";
import { type ElementType, OffloadError, type Queue, type Shaped } from "@offload-ts/core";
import { runSequence, type Sequence } from "@offload-ts/core/internal";
import { type AlgorithmOptions, overlap } from "./arguments.ts";
import { memoised } from "./memoised.ts";
import { type CheckedShaped, checkDistinct, checkShaped, describeShaped } from "./shaped-arguments.ts";

type Triple = readonly [number, number, number];

/** Matrices along a first axis. */
interface Batch extends Shaped {
  readonly shape: Triple;
  readonly stride: Triple;
}

const REALS: readonly ElementType[] = ["f16", "bf16", "f32", "f64"];
/** A `Uint16Array` may be meant as halves, whose bits must not be multiplied as integers. */
const INTEGERS: readonly ElementType[] = ["i8", "u8", "i16", "i32", "u32"];

/** Fewer columns than this leave most of a vector's lanes, or a subgroup's threads, with no element. */
const FEW_COLUMNS = 8;

/** The call has checked all that a launch would, so the kernels are unchecked. */
const productOf = /* @__PURE__ */ memoised((ofC: ElementType, ofA: ElementType, ofB: ElementType) => {
  const params = { c: `${ofC}[][][]`, a: `${ofA}[][][]`, b: `${ofB}[][][]` } as Record<"c" | "a" | "b", "f32[][][]">;
  if (REALS.includes(ofC)) {
    return kernel(
      params,
      ({ c, a, b }, { i, j, k }) => {
        let sum = 0;
        for (let at = 0; at < b[i]!.length; at++) sum += a[i]![j]![at]! * b[i]![at]![k]!;
        c[i]![j]![k] = sum;
      },
      { name: "matmul", unchecked: true },
    );
  }
  return kernel(
    params,
    ({ c, a, b }, { i, j, k }) => {
      let sum = 0;
      for (let at = 0; at < b[i]!.length; at++) sum = (sum + Math.imul(a[i]![j]![at]!, b[i]![at]![k]!)) | 0;
      c[i]![j]![k] = sum;
    },
    { name: "matmul", unchecked: true },
  );
});

function checkMatrix(sequence: Sequence, name: string, value: unknown): CheckedShaped {
  const matrix = checkShaped(sequence, `matrix ${name}`, value);
  const { length } = matrix.shape;
  if (length === 2 || length === 3) return matrix;
  throw new OffloadError(
    "ARGUMENT",
    `The matrix ${name} of matmul is ${describeShaped(matrix)}, but must have the shape [rows, columns] or ` +
      "[batch, rows, columns].",
  );
}

function checkTypes(c: CheckedShaped, a: CheckedShaped, b: CheckedShaped): void {
  const types = [c.type, a.type, b.type];
  if ([REALS, INTEGERS].some((kind) => types.every((type) => kind.includes(type)))) return;
  const advice = types.includes("u16") ? ' For halves, pass a DeviceArray of "f16" or "bf16", or a Float16Array.' : "";
  throw new OffloadError(
    "ARGUMENT",
    `The matrices c, a and b of matmul hold ${c.type}, ${a.type} and ${b.type}, but must all hold reals ` +
      `(${REALS.join(", ")}) or all integers (${INTEGERS.join(", ")}).${advice}`,
  );
}

function lengthsOf({ shape }: CheckedShaped): Triple {
  return (shape.length === 2 ? [1, shape[0], shape[1]] : shape) as Triple;
}

function checkShapes(c: CheckedShaped, a: CheckedShaped, b: CheckedShaped): void {
  const [count, rows, columns] = lengthsOf(c);
  const [[countOfA, rowsOfA, depth], [countOfB, rowsOfB, columnsOfB]] = [lengthsOf(a), lengthsOf(b)];
  const batchesFit = [countOfA, countOfB].every((each) => each === count || each === 1);
  if (batchesFit && rowsOfA === rows && rowsOfB === depth && columnsOfB === columns) return;
  throw new OffloadError(
    "ARGUMENT",
    `The matrices c, a and b of matmul are ${describeShaped(c)}, ${describeShaped(a)} and ${describeShaped(b)}, but ` +
      "must be [m][n], [m][k] and [k][n]. A batch of a or b must be as long as that of c, or have one matrix.",
  );
}

/** A single matrix stands for each of the batch. */
function batchOf(matrix: CheckedShaped, count: number): Batch {
  const [own, rows, columns] = lengthsOf(matrix);
  const { data, stride, offset } = matrix;
  const between = own === 1 ? 0 : stride[0]!;
  return { data, shape: [count, rows, columns], stride: [between, stride.at(-2)!, stride.at(-1)!], offset };
}

function transposed(batch: Batch): Batch {
  const swapped = ([count, rows, columns]: Triple): Triple => [count, columns, rows];
  return { ...batch, shape: swapped(batch.shape), stride: swapped(batch.stride) };
}

/** Neighbouring work items lie along a row, so rows should be long, and be runs of memory. */
function isBetterTransposed({ shape: [, rows, columns], stride }: Batch): boolean {
  if (Math.min(rows, columns) < FEW_COLUMNS) return columns < rows;
  return Math.abs(stride[1]) < Math.abs(stride[2]);
}

/**
 * Stores the product of `a` and `b` in `c`, which may overlap neither. Each is a matrix, or a batch of them along a
 * first axis. Halves accumulate in f32, and integers wrap as a store does.
 *
 * @example
 * const c = { data: new Float32Array(2 * 4), shape: [2, 4] };
 * await matmul(device, c, { data: a, shape: [2, 3] }, { data: b, shape: [3, 4] });
 */
export function matmul(on: Queue, c: Shaped, a: Shaped, b: Shaped, options?: AlgorithmOptions): Promise<void> {
  return runSequence(on, { name: "matmul", options, optionKeys: [], written: [c] }, (sequence) => {
    const product = checkMatrix(sequence, "c", c);
    const factors = [checkMatrix(sequence, "a", a), checkMatrix(sequence, "b", b)] as const;
    checkTypes(product, ...factors);
    checkShapes(product, ...factors);
    checkDistinct(sequence, "matrix c", product);
    const overlapping = factors.findIndex(({ span }) => overlap(span, product.span));
    if (overlapping >= 0) {
      const message = `The matrix c of matmul overlaps the matrix ${"ab"[overlapping]}. Give it memory of its own.`;
      throw new OffloadError("ARGUMENT", message);
    }

    const [count] = lengthsOf(product);
    const swaps = isBetterTransposed(batchOf(product, count));
    const [left, right] = swaps ? [factors[1], factors[0]] : factors;
    const oriented = (matrix: CheckedShaped): Batch =>
      swaps ? transposed(batchOf(matrix, count)) : batchOf(matrix, count);
    const args = { c: oriented(product), a: oriented(left), b: oriented(right) };
    sequence.run(productOf(product.type, left.type, right.type), args.c.shape, args as never);
    return undefined;
  });
}

/** How a value differs from one lane to the next. */
import { isInteger } from "../ir/scalar-types.ts";
import type { StatementOf, Value } from "../ir/types.ts";

/**
 * Each lane is `stride` more than the one before it. Unless the shape is `exact`, that is only a guess, worth testing
 * at run time before resorting to a gather. An exact stride other than 0 holds for the low 32 bits of an integer.
 */
export interface Shape {
  readonly stride: number;
  readonly exact: boolean;
}

export const UNIFORM: Shape = { stride: 0, exact: true };
export const CONSECUTIVE: Shape = { stride: 1, exact: true };
export const SCATTERED: Shape = { stride: Number.NaN, exact: false };

const MAX_STRIDE = 2 ** 16;
/** Neighbours divided by less than this seldom have one quotient. */
const SMALL_DIVISOR = 32;

export function guess(stride: number): Shape {
  return Number.isNaN(stride) ? SCATTERED : { stride, exact: false };
}

export function isUniform(shape: Shape): boolean {
  return shape.exact && shape.stride === 0;
}

export function isLinear(shape: Shape): boolean {
  return shape.exact && shape.stride !== 0;
}

export function sameShape(a: Shape, b: Shape): boolean {
  return a.exact === b.exact && Object.is(a.stride, b.stride);
}

/** The shape of a value that is sometimes one and sometimes the other. */
export function join(a: Shape, b: Shape): Shape {
  if (a.stride === b.stride) return { stride: a.stride, exact: a.exact && b.exact };
  return a.stride === 0 || b.stride === 0 ? guess(a.stride + b.stride) : SCATTERED;
}

/** The shape of a value whose lanes choose for themselves. A stride survives as a guess: think of a clamped index. */
export function blended(shape: Shape): Shape {
  return shape.stride === 0 ? SCATTERED : guess(shape.stride);
}

type Compute = StatementOf<"compute">;

function constantOf(value: Value | undefined): number {
  return value?.kind === "constant" ? value.value : Number.NaN;
}

/** The stride of an operator that keeps lanes evenly spaced; NaN for any other. */
function linearStride({ op, args }: Compute, [a, b]: readonly [Shape, Shape]): number {
  switch (op) {
    case "add":
      return a.stride + b.stride;
    case "sub":
      return a.stride - b.stride;
    case "neg":
      return -a.stride;
    case "mul":
      return args[0]!.kind === "constant" ? b.stride * constantOf(args[0]) : a.stride * constantOf(args[1]);
    case "shl":
      return constantOf(args[1]) >= 0 ? a.stride * 2 ** constantOf(args[1]) : Number.NaN;
    case "convert":
      return isInteger(args[0]!.type) ? a.stride : Number.NaN;
    default:
      return Number.NaN;
  }
}

function guessedShape({ op, args }: Compute, [a, b, c]: readonly [Shape, Shape, Shape]): Shape {
  const divisor = op === "shr" ? 2 ** constantOf(args[1]) : constantOf(args[1]) + (op === "and" ? 1 : 0);
  const seldomWraps = Math.abs(a.stride) === 1 && b?.stride === 0 && !(Math.abs(divisor) < SMALL_DIVISOR);
  switch (op) {
    case "min":
    case "max":
      return blended(join(a, b));
    case "select":
      return blended(join(b, c));
    case "abs":
      return blended(a);
    case "rem":
    case "and":
      return seldomWraps ? guess(a.stride) : SCATTERED;
    case "div":
    case "shr":
      return seldomWraps ? guess(0) : SCATTERED;
    default:
      return SCATTERED;
  }
}

export function shapeOfCompute(statement: Compute, operands: readonly Shape[]): Shape {
  if (operands.every(isUniform)) return UNIFORM;
  if (operands.every((operand) => operand.stride === 0)) return guess(0);
  const { type } = statement.results[0];
  if (!isInteger(type)) return SCATTERED;
  const stride = linearStride(statement, operands as [Shape, Shape]) + 0;
  if (Number.isNaN(stride)) return guessedShape(statement, operands as [Shape, Shape, Shape]);
  if (Math.abs(stride) > MAX_STRIDE) return SCATTERED;
  // Strides that cancel say nothing of an `i64`'s high bits.
  return { stride, exact: operands.every((operand) => operand.exact) && (stride !== 0 || type !== "i64") };
}

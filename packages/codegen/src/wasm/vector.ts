import { isReal, type Operator, type Type } from "@offload-ts/compiler/ir";
import type { LaneTemp, LaneValue } from "@offload-ts/compiler/lanes";
import { type Code, i32, laneOp, op, shuffle } from "./code.ts";
import { count, type Locals, lanesPerPart, partsOf, scalarType } from "./locals.ts";
import { allBits, scalarOperator, sign } from "./scalar.ts";

/** The prefix of a type's vector instructions. */
export function shape(type: Type): string {
  return `${scalarType(type)}x${lanesPerPart(type)}`;
}

/** Picks four 32-bit words from the eight of two vectors. */
export function pickWords(words: readonly number[], a: Code, b: Code): Code {
  const bytes = words.flatMap((word) => [4 * word, 4 * word + 1, 4 * word + 2, 4 * word + 3]);
  return shuffle(bytes, a, b);
}

const LOW_WORDS = [0, 2, 4, 6];
const HIGH_WORDS = [1, 3, 5, 7];
const LOW_HALVES = [0, 1, 4, 5];

export function splat(type: Type, scalar: Code): Code {
  return op(`${shape(type)}.splat`, type === "bool" ? allBits(scalar) : scalar);
}

/** One lane as a scalar; that of a mask has all its bits alike. */
export function laneOf(locals: Locals, value: LaneValue, lane: number): Code {
  if (value.kind === "constant" || value.lanes === 1) return locals.read({ ...value, lanes: 1 });
  const each = lanesPerPart(value.type);
  return laneOp(`${shape(value.type)}.extract_lane`, lane % each, locals.read(value, Math.floor(lane / each)));
}

export function butterfly(locals: Locals, vector: LaneValue, mask: number, part: number): Code {
  const each = lanesPerPart(vector.type);
  const other = locals.read(vector, part ^ Math.floor(mask / each));
  const flipped = ((mask % each) * 4) / each;
  return flipped === 0
    ? other
    : pickWords(
        count(4).map((word) => word ^ flipped),
        other,
        other,
      );
}

export function anyLane(locals: Locals, mask: LaneValue): Code {
  const parts = partsOf(mask).map((part) => locals.read(mask, part));
  const union = parts.reduce((a, b) => op("v128.or", a, b));
  return op("v128.any_true", union);
}

export function bitmask(locals: Locals, mask: LaneValue): Code {
  const parts = partsOf(mask).map((part) => op("i32.shl", op("i32x4.bitmask", locals.read(mask, part)), i32(4 * part)));
  const union = parts.reduce((a, b) => op("i32.or", a, b));
  return op("i64.extend_i32_u", union);
}

/** The part of a mask that governs one part of a value of `type`. */
function maskFor(locals: Locals, mask: LaneValue, type: Type, part: number): Code {
  if (lanesPerPart(type) === 4 || mask.kind === "constant") return locals.read(mask, part);
  const whole = locals.read(mask, part >> 1);
  return pickWords(part % 2 ? [2, 2, 3, 3] : [0, 0, 1, 1], whole, whole);
}

/** One part of the result of a vector `compute`. */
export function vectorOperator(
  locals: Locals,
  operator: Operator,
  args: readonly LaneValue[],
  result: LaneTemp,
  part: number,
): Code {
  const [first, second, third] = args as [LaneValue, LaneValue, LaneValue];
  const { type } = args.at(-1)!;
  const s = shape(type);
  const read = (value: LaneValue, which = part): Code => locals.read(value, which);
  const plain = (name: string, which = part): Code => op(name, ...args.map((value) => read(value, which)));
  const byLane = (): Code => laneByLane(locals, operator, args, result, part);

  switch (operator) {
    case "and":
    case "or":
    case "xor":
    case "not":
      return plain(`v128.${operator}`);
    case "abs":
      return type === "u32" ? read(first) : plain(`${s}.abs`);
    case "min":
    case "max":
      if (isReal(type)) return realExtreme(locals, operator, first, second, part);
      if (type !== "i64") return plain(`${s}.${operator}${sign(type)}`);
      return op("v128.bitselect", read(first), read(second), plain(operator === "min" ? "i64x2.lt_s" : "i64x2.gt_s"));
    case "shl":
    case "shr": {
      if (second.lanes > 1 && second.kind === "temp") return byLane();
      const places = scalarOperator("convert", second.type, "i32", [laneOf(locals, second, 0)]);
      return op(`${shape(first.type)}.${operator}${operator === "shr" ? sign(first.type) : ""}`, read(first), places);
    }
    case "clz":
      return byLane();
    case "mulHigh":
      return pickWords(HIGH_WORDS, plain("i64x2.extmul_low_i32x4_u"), plain("i64x2.extmul_high_i32x4_u"));
    case "eq":
    case "ne":
    case "lt":
    case "le": {
      const name = `${s}.${operator}${operator === "lt" || operator === "le" ? sign(type) : ""}`;
      if (lanesPerPart(type) === 4) return plain(name);
      return pickWords(LOW_WORDS, plain(name, 2 * part), plain(name, 2 * part + 1));
    }
    case "select": {
      const mask = maskFor(locals, first, type, part);
      if (isZero(third)) return op("v128.and", read(second), mask);
      if (isZero(second)) return op("v128.andnot", read(third), mask);
      return op("v128.bitselect", read(second), read(third), mask);
    }
    case "convert":
      return convert(type, result.type, (which) => read(first, which), part) ?? byLane();
    case "bitcast":
      return read(first);
    case "mulAdd":
      return op(`${s}.add`, op(`${s}.mul`, read(first), read(second)), read(third));
    default:
      return plain(`${s}.${operator}`);
  }
}

function isZero(value: LaneValue): boolean {
  return value.kind === "constant" && Object.is(value.value, 0);
}

/**
 * On x86 the exact instructions take eight steps and the pseudo ones take one. Those give their first operand unless
 * the second beats it, which is right for a constant second operand but for the sign of zero.
 */
function realExtreme(locals: Locals, operator: "min" | "max", a: LaneValue, b: LaneValue, part: number): Code {
  const s = shape(a.type);
  const [free, bound] = a.kind === "constant" ? [b, a] : [a, b];
  const operands = [locals.read(free, part), locals.read(bound, part)];
  if (bound.kind !== "constant" || Number.isNaN(bound.value) || Object.is(bound.value, -0)) {
    return op(`${s}.${operator}`, operands);
  }
  const pseudo = op(`${s}.p${operator}`, operands);
  return operator === "max" && bound.value === 0 ? op(`${s}.add`, pseudo, locals.read(bound)) : pseudo;
}

/** Undefined where there is no instruction: between `i64` and the reals. */
function convert(from: Type, to: Type, read: (part: number) => Code, part: number): Code | undefined {
  if (scalarType(from) === scalarType(to)) return read(part);
  if ((from === "i64" && isReal(to)) || (to === "i64" && isReal(from))) return undefined;
  if (from === "i64") return pickWords(LOW_WORDS, read(2 * part), read(2 * part + 1));
  if (to === "i64") return op(`i64x2.extend_${part % 2 ? "high" : "low"}_i32x4${sign(from)}`, read(part >> 1));
  if (from === "f64") {
    const name = to === "f32" ? "f32x4.demote_f64x2_zero" : `i32x4.trunc_sat_f64x2${sign(to)}_zero`;
    return pickWords(LOW_HALVES, op(name, read(2 * part)), op(name, read(2 * part + 1)));
  }
  if (to === "f64") {
    const whole = read(part >> 1);
    const half = part % 2 ? pickWords([2, 3, 2, 3], whole, whole) : whole;
    return op(from === "f32" ? "f64x2.promote_low_f32x4" : `f64x2.convert_low_i32x4${sign(from)}`, half);
  }
  return op(to === "f32" ? `f32x4.convert_i32x4${sign(from)}` : `i32x4.trunc_sat_f32x4${sign(to)}`, read(part));
}

function laneByLane(
  locals: Locals,
  operator: Operator,
  args: readonly LaneValue[],
  result: LaneTemp,
  part: number,
): Code {
  const each = lanesPerPart(result.type);
  const scalars = count(each).map((lane) => {
    const operands = args.map((value) => laneOf(locals, value, part * each + lane));
    return scalarOperator(operator, args.at(-1)!.type, result.type, operands);
  });
  return scalars.reduce((vector, scalar, lane) => {
    const sofar = lane === 1 ? splat(result.type, vector) : vector;
    return laneOp(`${shape(result.type)}.replace_lane`, lane, sofar, scalar);
  });
}

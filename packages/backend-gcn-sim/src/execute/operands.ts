/** The values of scalar registers and constants. */
import { f16Bits, f32Bits, f64Bits, f64FromBits } from "@offload-ts/sim/float";
import { FIRST_CONSTANT, LITERAL, NULL, type Operand, SCC } from "../isa/instruction.ts";
import { isWide, type ValueType } from "../semantics/operation.ts";
import { roundToHalf } from "../semantics/reals.ts";
import { refuse } from "./illegal.ts";
import { PRIVATE_APERTURE, SHARED_APERTURE, type Wave } from "./wave.ts";

/** A value that is the same in all lanes: a register's index, or else -1 and the words of a constant. */
export interface Uniform {
  readonly register: number;
  readonly low: number;
  readonly high: number;
}

const LAST_POSITIVE = 192;
const LAST_NEGATIVE = 208;
const FIRST_REAL = 240;
/** The last is 1/2π as the hardware has it. */
const REALS = [0.5, -0.5, 1, -1, 2, -2, 4, -4, f64FromBits(0x3fc45f306dc9c882n)];

/** The base and the limit of each. */
const APERTURES: Readonly<Record<Operand, readonly [number, number]>> = {
  235: [0, SHARED_APERTURE],
  236: [-1, SHARED_APERTURE],
  237: [0, PRIVATE_APERTURE],
  238: [-1, PRIVATE_APERTURE],
};

function constant(low: number, high: number): Uniform {
  return { register: -1, low: low | 0, high: high | 0 };
}

function realConstant(value: number, type: ValueType): Uniform {
  if (isWide(type)) return constant(Number(f64Bits(value) & 0xffffffffn), Number(f64Bits(value) >> 32n));
  return constant(type.startsWith("f16") ? f16Bits(roundToHalf(value)) : f32Bits(value), 0);
}

/** A constant's bits depend on the type that it is read as. */
export function uniform(operand: Operand, type: ValueType, literal: number): Uniform {
  if (operand === NULL) return constant(0, 0);
  if (operand < FIRST_CONSTANT || operand === SCC) return { register: operand, low: 0, high: 0 };
  if (operand <= LAST_POSITIVE) return constant(operand - FIRST_CONSTANT, 0);
  if (operand <= LAST_NEGATIVE) return constant(LAST_POSITIVE - operand, -1);
  if (operand === LITERAL) {
    if (type.startsWith("f64")) return constant(0, literal);
    return constant(literal, type === "i64" ? literal >> 31 : 0);
  }
  const aperture = APERTURES[operand];
  if (aperture !== undefined) return constant(...aperture);
  const real = REALS[operand - FIRST_REAL];
  return real === undefined ? refuse(`an instruction with the special operand ${operand}`) : realConstant(real, type);
}

export function lowOf(wave: Wave, value: Uniform): number {
  return value.register < 0 ? value.low : wave.scalars[value.register]!;
}

export function highOf(wave: Wave, value: Uniform): number {
  return value.register < 0 ? value.high : wave.scalars[value.register + 1]!;
}

/** The MODE register, which says how floating-point instructions round and what they flush. */
import { refuse } from "./illegal.ts";

const ROUNDING = 0x0f;
export const DENORMAL_INPUTS_32 = 0x10;
export const DENORMAL_RESULTS_32 = 0x20;
const DENORMALS_16_AND_64 = 0xc0;
export const DX10_CLAMP = 0x100;
export const IEEE = 0x200;
export const HALF_OVERFLOW_SATURATES = 0x800000;

/** Returns `mode`, if it is one that the simulator runs. */
export function checkedMode(mode: number): number {
  if (mode & ROUNDING) refuse("code that rounds other than to nearest");
  if (~mode & DENORMALS_16_AND_64) refuse("code that flushes subnormal f16 and f64 numbers");
  if (mode & HALF_OVERFLOW_SATURATES) refuse("code whose f16 overflows saturate");
  return mode;
}

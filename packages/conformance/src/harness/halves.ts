/** The reals of 16 bits for plain JavaScript, by a search among all their values, which shares nothing with the product's code. */
import type { HalfType } from "@offload-ts/core/internal";

const SIGN = 0x8000;

function ascending(exponents: number, steps: number, least: number): Float64Array {
  const values = new Float64Array((exponents - 1) * steps + 1);
  for (let bits = 1; bits < values.length; bits++)
    values[bits] = values[bits - 1] + least * 2 ** Math.max(Math.floor((bits - 1) / steps) - 1, 0);
  return values;
}

/** By their bits, the finite values that are not negative, and then the one that an infinity takes the place of. */
const SIZES = { f16: ascending(32, 1024, 2 ** -24), bf16: ascending(256, 128, 2 ** -133) };

export function infinityOf(type: HalfType): number {
  return SIZES[type].length - 1;
}

export function halfValue(type: HalfType, bits: number): number {
  const [size, infinity] = [bits % SIGN, infinityOf(type)];
  return (bits < SIGN ? 1 : -1) * (size < infinity ? SIZES[type][size] : size === infinity ? Infinity : NaN);
}

export function halfBits(type: HalfType, value: number): number {
  if (Number.isNaN(value)) return SIGN - 1;
  const [sizes, size] = [SIZES[type], Math.abs(value)];
  let [below, above] = [0, infinityOf(type)];
  while (above - below > 1) {
    const middle = (below + above) >> 1;
    if (sizes[middle] <= size) below = middle;
    else above = middle;
  }
  const tie = (sizes[below] + sizes[above]) / 2;
  return (
    (size < tie || (size === tie && below % 2 === 0) ? below : above) + (value < 0 || Object.is(value, -0) ? SIGN : 0)
  );
}

export function roundedTo(type: HalfType, value: number): number {
  return halfValue(type, halfBits(type, value));
}

export function halves(type: HalfType, values: ArrayLike<number>): Uint16Array {
  return Uint16Array.from(values, (value) => halfBits(type, value));
}

export function valuesOfHalves(type: HalfType, bits: Uint16Array): Float64Array {
  return Float64Array.from(bits, (each) => halfValue(type, each));
}

/** A multiply-add with one rounding, worked out in exact integers. */

const view = new DataView(new ArrayBuffer(8));

/** A finite number as `mantissa * 2 ** exponent`. */
function split(x: number): { mantissa: bigint; exponent: number } {
  view.setFloat64(0, Math.abs(x));
  const bits = view.getBigUint64(0);
  const biased = Number(bits >> 52n);
  const size = BigInt.asUintN(52, bits) | (biased > 0 ? 1n << 52n : 0n);
  return { mantissa: x < 0 ? -size : size, exponent: Math.max(biased, 1) - 1075 };
}

export function fusedMulAdd(type: "f32" | "f64", a: number, b: number, c: number): number {
  if (!Number.isFinite(a) || !Number.isFinite(b) || a === 0 || b === 0) return a * b + c;
  if (!Number.isFinite(c)) return c;
  const [x, y, z] = [split(a), split(b), split(c)];
  const exponent = Math.min(x.exponent + y.exponent, z.exponent);
  const sum =
    ((x.mantissa * y.mantissa) << BigInt(x.exponent + y.exponent - exponent)) +
    (z.mantissa << BigInt(z.exponent - exponent));
  const size = sum < 0n ? -sum : sum;

  const [precision, leastExponent] = type === "f32" ? [24, -149] : [53, -1074];
  const dropped = Math.max(size.toString(2).length - precision, leastExponent - exponent, 0);
  const kept = size >> BigInt(dropped);
  const twiceRest = (size - (kept << BigInt(dropped))) * 2n;
  const roundsUp = twiceRest + (kept & 1n) > 1n << BigInt(dropped);
  const result = sum === 0n ? 0 : Number(kept + BigInt(roundsUp)) * 2 ** (exponent + dropped) * (sum < 0n ? -1 : 1);
  return type === "f32" ? Math.fround(result) : result;
}

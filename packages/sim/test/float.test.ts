import { expect, it } from "vitest";
import * as float from "../src/float/index.ts";
import { decompose } from "../src/float/round.ts";

const { BF16, F16, F32, F64 } = float;
const ROUNDINGS = ["nearest", "zero", "down", "up"];

let seed = 1;
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}

/** Often with few bits set, so that ties are common, and often near the ends of the format's range. */
function randomNumber(format) {
  const bits = random() < 0.5 ? format.precision : 1 + Math.floor(random() * format.precision);
  const significand = BigInt(Math.floor((1 + random() + random() / 2 ** 30) * 2 ** (bits - 1))) | 1n;
  const exponent = Math.round((2 * random() - 1) * (random() < 0.6 ? 6 : 8 - format.minExponent)) - bits;
  const size = float.roundScaled(significand, exponent, format, "zero") || 1;
  return random() < 0.5 ? size : -size;
}

it.each(Object.entries({ F16, BF16, F32, F64 }))("rounds a * b + c once in %s", (_, format) => {
  for (let round = 0; round < 4000; round++) {
    const [a, b] = [randomNumber(format), randomNumber(format)];
    const cancelling = -float.multiply(a, b, format, "zero");
    const c = round % 4 === 0 && cancelling !== 0 ? cancelling : randomNumber(format);
    const [[left, leftExponent], [right, rightExponent], [addend, exponent]] = [a, b, c].map(decompose);
    const exact = ((left * right) << BigInt(leftExponent + rightExponent + 2200)) + (addend << BigInt(exponent + 2200));
    for (const rounding of ROUNDINGS) {
      const zero = rounding === "down" ? -0 : 0;
      expect(float.fused(a, b, c, format, rounding)).toBe(
        exact === 0n ? zero : float.roundScaled(exact, -2200, format, rounding),
      );
    }
  }
});

it("agrees with the host when rounding to nearest", () => {
  for (let round = 0; round < 5000; round++) {
    const value = randomNumber(F32) * (1 + (round % 3) * 2 ** -24 + (round % 2) * 2 ** -50);
    expect(float.narrow(value, F32, "nearest")).toBe(Math.fround(value));
    expect(float.roundScaled(...decompose(value), F32, "nearest")).toBe(Math.fround(value));
  }
});

it("brackets quotients and roots", () => {
  expect(ROUNDINGS.map((rounding) => float.divide(-1, 10, F64, rounding))).toEqual([
    -0.1, -0.09999999999999999, -0.1, -0.09999999999999999,
  ]);
  expect(["down", "up"].map((rounding) => float.squareRoot(2, F64, rounding))).toEqual([
    Math.SQRT2 - 2 ** -52,
    Math.SQRT2,
  ]);
  expect(["down", "up"].map((rounding) => float.squareRoot(9, F64, rounding))).toEqual([3, 3]);
  expect(ROUNDINGS.map((rounding) => float.narrow(65520, F16, rounding))).toEqual([Infinity, 65504, 65504, Infinity]);
});

it("encodes every half-precision number as it was decoded", () => {
  expect([0x3c00, 0x0001, 0xfbff].map(float.f16FromBits)).toEqual([1, 2 ** -24, -65504]);
  const wrong = Array.from({ length: 65536 }, (_, bits) => bits).filter((bits) => {
    const [half, brain] = [float.f16FromBits(bits), float.bf16FromBits(bits)];
    const survives = (value, encode) => encode(value) === (Number.isNaN(value) ? 0x7fff : bits);
    return (
      !survives(half, float.f16Bits) ||
      !survives(brain, float.bf16Bits) ||
      !Object.is(brain, float.f32FromBits(bits << 16))
    );
  });
  expect(wrong).toEqual([]);
});

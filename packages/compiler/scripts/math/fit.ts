/** Derives src/math/coefficients.ts. Run it with `npx tsx scripts/math/fit.ts`, then format the result. */
import { writeFileSync } from "node:fs";
import type { Decimal } from "decimal.js";
import { Big, type Problem, shortestFit } from "./remez.ts";

const PI = Big.acos(-1);
const LN2 = Big.ln(2);

/** Fits P in `f(r) = slope·r + r²·P(r)`, for a relative error against `size(r)`. */
function general(f: (r: Decimal) => Decimal, slope: Decimal.Value, from: number, to: number, size = f): Problem {
  return { from, to, target: (r) => f(r).minus(r.times(slope)).div(r.pow(2)), weight: (r) => r.pow(2).div(size(r)) };
}

/** Fits P in `f(r) = leading(r) + r^power·P(r²)`. */
function symmetric(f: (r: Decimal) => Decimal, leading: (r: Decimal) => Decimal, power: number, to: number): Problem {
  return {
    from: 0,
    to: to * to,
    target: (z) => f(z.sqrt()).minus(leading(z.sqrt())).div(z.sqrt().pow(power)),
    weight: (z) => z.sqrt().pow(power).div(f(z.sqrt())),
  };
}

const odd = (f: (r: Decimal) => Decimal, to: number): Problem => symmetric(f, (r) => r, 3, to);
const even = (f: (r: Decimal) => Decimal, to: number): Problem => symmetric(f, () => new Big(1), 2, to);

// Each interval is a little wider than its reduction's, since that is chosen in rounded arithmetic.
const HALF_LN2 = 0.3467;
const QUARTER_PI = 0.792;
const LOG_RATIO = 0.1716;

const exp2 = (r: Decimal): Decimal => r.times(LN2).exp();

/** Each polynomial, with the relative error that it may add, in halves of the gap between 1 and the next real. */
const POLYNOMIALS: Record<string, [Problem, number]> = {
  expm1: [general((r) => r.exp().minus(1), 1, -HALF_LN2, HALF_LN2), 0.3],
  exp2: [general((r) => exp2(r).minus(1), LN2, -0.501, 0.501, exp2), 0.1],
  sinh: [odd((r) => r.sinh(), HALF_LN2), 0.3],
  cosh: [even((r) => r.cosh(), HALF_LN2), 0.3],
  atanhTail: [
    symmetric(
      (s) => s.atanh().times(3),
      (s) => s.times(3).plus(s.pow(3)),
      5,
      LOG_RATIO,
    ),
    0.001,
  ],
  sin: [odd((r) => r.sin(), QUARTER_PI), 0.3],
  cos: [even((r) => r.cos(), QUARTER_PI), 0.8],
  tan: [odd((r) => r.tan(), QUARTER_PI), 0.3],
  asin: [odd((r) => r.asin(), 0.5), 0.3],
  atan: [odd((r) => r.atan(), 0.5), 0.3],
};

const FORMATS = {
  F32: {
    precision: 24,
    exponentBits: 8,
    headBits: 12,
    quadrantBits: 13,
    digitBits: 10,
    round: Math.fround,
    own: { log1p: [general((f) => f.plus(1).ln(), 1, -0.293, 0.4143), 0.6] },
  },
  F64: {
    precision: 53,
    exponentBits: 11,
    headBits: 21,
    quadrantBits: 22,
    digitBits: 24,
    round: (x: number) => x,
    own: { atanh: [odd((s) => s.atanh(), LOG_RATIO), 0.3] },
  },
} as const;

function describe(format: (typeof FORMATS)[keyof typeof FORMATS]): string {
  const { precision, exponentBits, headBits, quadrantBits, digitBits, round } = format;

  /** Parts that add up to `value`: some of the given lengths in bits, then the rest. */
  function split(value: Decimal, lengths: number[], rounding: Decimal.Rounding = Big.ROUND_HALF_EVEN): number[] {
    const [bits, ...more] = lengths;
    if (bits === undefined) return [round(value.toNumber())];
    const unit = Big.pow(
      2,
      value
        .abs()
        .log(2)
        .floor()
        .minus(bits - 1),
    );
    const part = value.toNearest(unit, rounding);
    return [part.toNumber(), ...split(value.minus(part), more, rounding)];
  }

  /** Rounding down leaves both parts positive, so that an infinite factor does not give NaN. */
  function pair(value: Decimal, bits: number): string {
    const [high, low] = split(value, [bits], Big.ROUND_DOWN);
    return `{ high: ${high}, low: ${low} }`;
  }

  const polynomials = Object.entries({ ...POLYNOMIALS, ...format.own }).map(([name, [problem, share]]) => {
    const { coefficients, error } = shortestFit(problem, share * 2 ** -precision);
    console.log(`${name}: ${coefficients.length} terms, error ${(error * 2 ** precision).toPrecision(2)}`);
    return `${name}: [${coefficients.map((coefficient) => round(coefficient.toNumber()))}]`;
  });

  // The second part of π/2 ends within the last place of a reduced angle, so that subtracting it is exact too.
  const partBits = precision - quadrantBits;
  const afterFirstPart = split(PI.div(2), [partBits])[1]!;
  const secondPartBits = Math.min(partBits, precision + 1 + Math.floor(Math.log2(Math.abs(afterFirstPart))));

  // Enough for the largest exponent, and for the fraction of the argument that comes closest to a quadrant's edge.
  const digitCount = Math.ceil((2 ** (exponentBits - 1) + 3 * precision) / digitBits) + 3;
  const Huge = Big.clone({ precision: 500 });
  const scaled = BigInt(
    Huge.pow(2, digitCount * digitBits + 1)
      .div(Huge.acos(-1))
      .floor()
      .toFixed(),
  );
  const digits = Array.from({ length: digitCount }, (_, n) =>
    BigInt.asUintN(digitBits, scaled >> BigInt((digitCount - 1 - n) * digitBits)),
  );

  return `{
    precision: ${precision}, exponentBits: ${exponentBits}, headBits: ${headBits},
    quadrantBits: ${quadrantBits}, digitBits: ${digitBits},
    ln2: ${pair(LN2, headBits)},
    longLn2: ${pair(LN2, precision - exponentBits)},
    log10Of2: ${pair(Big.log10(2), precision - exponentBits)},
    twoThirdsLog2E: ${pair(Big.div(2, LN2.times(3)), headBits)},
    halfPi: ${pair(PI.div(2), headBits)},
    longPi: ${pair(PI, precision - 2)},
    halfPiParts: [${split(PI.div(2), [partBits, secondPartBits, partBits])}],
    twoOverPiDigits: [${digits}],
    polynomials: { ${polynomials.join(",\n")} },
  }`;
}

const tables = Object.entries(FORMATS).map(
  ([name, format]) => `export const ${name} = ${describe(format)} as const;\n`,
);
const header = `// Written by scripts/math/fit.ts: change that, not this. real.ts says what each entry means.
// biome-ignore-all lint/suspicious/noApproximativeNumericConstant: these are parts of constants, on purpose
`;
writeFileSync(new URL("../../src/math/coefficients.ts", import.meta.url), [header, ...tables].join("\n"));

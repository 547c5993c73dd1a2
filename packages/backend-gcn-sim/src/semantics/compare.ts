/** The vector unit's comparisons. */
import { type Operation, operations } from "./operation.ts";

type Test = (a: number, b: number) => boolean;

const WHOLE_TESTS: Record<string, Test> = {
  f: () => false,
  lt: (a, b) => a < b,
  eq: (a, b) => a === b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ne: (a, b) => a !== b,
  ge: (a, b) => a >= b,
  t: () => true,
};

/** Those that start with "n", and "u", hold when an operand is NaN. */
const REAL_TESTS: Record<string, Test> = {
  ...WHOLE_TESTS,
  lg: (a, b) => a < b || a > b,
  o: (a, b) => a < b || a >= b,
  u: (a, b) => !(a < b || a >= b),
  nge: (a, b) => !(a >= b),
  nlg: (a, b) => !(a < b || a > b),
  ngt: (a, b) => !(a > b),
  nle: (a, b) => !(a <= b),
  neq: (a, b) => a !== b,
  nlt: (a, b) => !(a < b),
};

/**
 * Whether `classes` has the bit for a real: signalling NaN, quiet NaN, then from -infinity to infinity by way of
 * normal numbers, subnormal ones and zeros. `top` is its first 32 bits, and `rest` any others.
 */
function inClasses(top: number, rest: number, exponentBits: number, classes: number): boolean {
  const exponent = (top << 1) >>> (32 - exponentBits);
  const fraction = top << (exponentBits + 1);
  const hasFraction = fraction !== 0 || rest !== 0;
  const special = exponent === (1 << exponentBits) - 1;
  let bit = fraction < 0 ? 1 : 0;
  if (!(special && hasFraction)) {
    const size = special ? 3 : exponent > 0 ? 2 : +hasFraction;
    bit = top < 0 ? 5 - size : 6 + size;
  }
  return ((classes >>> bit) & 1) === 1;
}

function ofTypes(types: readonly string[], tests: Record<string, Test>): Operation[] {
  return types.flatMap((type) =>
    Object.entries(tests).flatMap(([name, test]) =>
      operations(`${type} ${type} -> bit`, { [`v_cmp_${name}_${type}`]: test }),
    ),
  );
}

export const COMPARE_OPERATIONS: readonly Operation[] = [
  ...ofTypes(["i16", "u16", "i32", "u32"], WHOLE_TESTS),
  ...ofTypes(["f16", "f32", "f64"], REAL_TESTS),
  ...Object.entries(WHOLE_TESTS).flatMap(([name, test]) => [
    ...operations("i64 i64 -> bit", {
      [`v_cmp_${name}_i64`]: (aLow, aHigh, bLow, bHigh) =>
        aHigh === bHigh ? test(aLow >>> 0, bLow >>> 0) : test(aHigh, bHigh),
    }),
    ...operations("u64 u64 -> bit", {
      [`v_cmp_${name}_u64`]: (aLow, aHigh, bLow, bHigh) =>
        aHigh === bHigh ? test(aLow >>> 0, bLow >>> 0) : test(aHigh >>> 0, bHigh >>> 0),
    }),
  ]),
  ...operations("f16bits i32 -> bit", { v_cmp_class_f16: (bits, classes) => inClasses(bits << 16, 0, 5, classes) }),
  ...operations("i32 i32 -> bit", { v_cmp_class_f32: (bits, classes) => inClasses(bits, 0, 8, classes) }),
  ...operations("f64bits i32 -> bit", { v_cmp_class_f64: (low, high, classes) => inClasses(high, low, 11, classes) }),
];

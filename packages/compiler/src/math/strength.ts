/** Strength reduction of powers: the cases that need no logarithm. */
import type { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import type { Value } from "../ir/types.ts";

/** Up to this power, multiplying keeps within the error allowed to `Math.pow`. */
const MAX_MULTIPLIED_POWER = 4;
/** Up to this one, it rounds only once, as JavaScript's power does. */
const MAX_EXACT_POWER = 2;

/** `exponent` is at least 1. */
export function bySquaring<T>(base: T, exponent: number, multiply: (x: T, y: T) => T): T {
  if (exponent === 1) return base;
  const half = bySquaring(base, Math.floor(exponent / 2), multiply);
  const square = multiply(half, half);
  return exponent % 2 === 1 ? multiply(square, base) : square;
}

/** `x ** y`. With `approximate`, a few units in the last place may be traded for speed. */
export function realPower(b: Builder, x: Value, y: Value, approximate: boolean): Value {
  const n = y.kind === "constant" ? y.value : Number.NaN;
  if (n === 0) return constant(x.type, 1);
  if (Number.isInteger(n) && n > 0 && n <= (approximate ? MAX_MULTIPLIED_POWER : MAX_EXACT_POWER))
    return bySquaring(x, n, (first, second) => b.op("mul", first, second));
  if (n === -1) return b.op("div", 1, x);
  if (n !== 0.5 && !(approximate && n === -0.5)) return b.math("pow", x, y);
  // Unlike a square root, the power is 0 for -0 and Infinity for -Infinity.
  const root = b.op("sqrt", b.select(b.op("eq", x, -Infinity), Infinity, b.op("add", x, 0)));
  return n > 0 ? root : b.op("div", 1, root);
}

/**
 * `x ** n` for an `i64` exponent, by squaring. A power that the type can hold is exact. Any other errs by up to half a
 * unit in the last place for each factor, so this is for an f64 whose result is whole or will be rounded to f32.
 */
export function wholePower(b: Builder, x: Value, n: Value): Value {
  const multiply = (first: Value, second: Value): Value => b.op("mul", first, second);
  if (n.kind === "constant" && n.value > 0) return bySquaring(x, n.value, multiply);
  const [rest, square, power] = [b.variable("i64"), b.variable(x.type), b.variable(x.type)];
  b.set(rest, b.op("abs", n));
  b.set(square, x);
  b.set(power, constant(x.type, 1));
  b.loop((end) => {
    const [bits, factor, product] = [b.get(rest), b.get(square), b.get(power)];
    b.if(b.op("eq", bits, 0), () => b.exit(end));
    b.set(power, b.select(b.op("eq", b.op("rem", bits, 2), 0), product, multiply(product, factor)));
    b.set(square, multiply(factor, factor));
    b.set(rest, b.op("div", bits, 2));
  });
  const product = b.get(power);
  return b.choose(
    b.op("lt", n, 0),
    x.type,
    () => b.op("div", 1, product),
    () => product,
  );
}

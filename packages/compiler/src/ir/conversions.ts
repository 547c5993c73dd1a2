/** The conversions that backends never see, spelt out in operators that they do. */
import type { Builder } from "./builder.ts";
import type { Value } from "./types.ts";

/** The low 32 bits of a real's whole part, from its own bits. NaN and the infinities have none but zeros. */
function lowWord(b: Builder, x: Value): Value {
  const [type, fraction, bias] = x.type === "f32" ? (["i32", 23, 127] as const) : (["i64", 52, 1023] as const);
  const bits = b.bitcast(x, type);
  const digits = b.op("or", b.op("and", bits, 2 ** fraction - 1), 2 ** fraction);
  const exponent = b.op("and", b.convert(b.op("shr", bits, fraction), "i32"), 2 * bias + 1);
  const shift = b.op("sub", exponent, bias + fraction);
  // The size is at least 2^31, so a shift to the right is short.
  const whole = b.convert(b.op("shr", digits, b.convert(b.op("max", b.op("neg", shift), 0), type)), "i32");
  const low = b.select(b.op("lt", shift, 32), b.op("shl", whole, b.op("and", b.op("max", shift, 0), 31)), 0);
  return b.select(b.op("lt", bits, 0), b.op("neg", low), low);
}

export function toInt32(b: Builder, x: Value): Value {
  const fits = b.op("lt", b.op("abs", x), 2 ** 31);
  return b.choose(
    fits,
    "i32",
    () => b.convert(x, "i32"),
    () => lowWord(b, x),
  );
}

/** Where the nearest f32 is not the number, the odd one of its two neighbours. */
export function toOddF32(b: Builder, x: Value): Value {
  if (x.type === "f32") return x;
  const nearest = b.convert(x, "f32");
  const [size, roundedSize] = [b.op("abs", x), b.op("abs", b.convert(nearest, "f64"))];
  const bits = b.bitcast(nearest, "i32");
  const truncatedIfAbove = b.select(b.op("lt", size, roundedSize), b.op("or", b.op("sub", bits, 1), 1), bits);
  return b.bitcast(b.select(b.op("lt", roundedSize, size), b.op("or", bits, 1), truncatedIfAbove), "f32");
}

/** The WGSL functions that stand in for operations that WGSL lacks, or defines more loosely than the IR. */
import { DOUBLES } from "./doubles.ts";

const REALS = `
// A constant expression may not be infinite or NaN, and a driver may lose the sign of a literal zero.
fn special(bits: u32) -> f32 {
  return bitcast<f32>(bits ^ params.zero);
}

// The same number, but the driver cannot tell, so it does not regroup across it. Two of special would cancel.
fn opaque(x: f32) -> f32 {
  return bitcast<f32>(bitcast<u32>(x) | params.zero);
}

fn is_nan(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

// Where neither is less, the union of their bits is a NaN if either is one, and -0 if either is that.
fn min_real(a: f32, b: f32) -> f32 {
  let either = bitcast<u32>(a) | bitcast<u32>(b);
  return select(bitcast<f32>(either), min(a, b), (a < b) | (b < a));
}

fn max_real(a: f32, b: f32) -> f32 {
  let either = bitcast<u32>(a) | bitcast<u32>(b);
  let sign = (bitcast<u32>(a) & bitcast<u32>(b)) | 0x7fffffffu;
  return select(bitcast<f32>(either & sign), max(a, b), (a < b) | (b < a));
}

// One step of Newton's method. It rounds correctly where fma rounds once, and would only do harm elsewhere.
fn refine(rough: f32, excess: f32, slope: f32, wanted: bool) -> f32 {
  let probe = special(0x3f800800u);
  let fused = fma(probe, probe, -1.00048828125f) > 0f;
  let better = fma(-excess, slope, rough);
  return select(rough, better, wanted & (abs(better) < select(0f, 3.4e38f, fused)));
}

// WGSL lets a quotient or a root be some units off, even 6 / 3. A step from an exact zero would lose its sign.
fn divide_real(a: f32, b: f32) -> f32 {
  let rough = opaque(a / b);
  let excess = fma(rough, b, -a);
  return refine(rough, excess, 1f / b, excess != 0f);
}

fn invert_real(b: f32) -> f32 {
  let rough = opaque(1f / b);
  return refine(rough, fma(rough, b, -1f), rough, true);
}

fn root_real(x: f32) -> f32 {
  let rough = opaque(sqrt(x));
  return refine(rough, fma(rough, rough, -x), 0.5f * inverseSqrt(x), true);
}
`;

const WIDE = `
fn mul_high(a: u32, b: u32) -> u32 {
  let low = (a & 0xffffu) * (b & 0xffffu);
  let first = (a >> 16u) * (b & 0xffffu) + (low >> 16u);
  let second = (a & 0xffffu) * (b >> 16u) + (first & 0xffffu);
  return (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
}

fn widen(a: i32) -> vec2u {
  return vec2u(u32(a), u32(a >> 31u));
}

fn add_wide(a: vec2u, b: vec2u) -> vec2u {
  let low = a.x + b.x;
  return vec2u(low, a.y + b.y + u32(low < a.x));
}

fn sub_wide(a: vec2u, b: vec2u) -> vec2u {
  return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn mul_wide(a: vec2u, b: vec2u) -> vec2u {
  return vec2u(a.x * b.x, mul_high(a.x, b.x) + a.x * b.y + a.y * b.x);
}

fn neg_wide(a: vec2u) -> vec2u {
  return sub_wide(vec2u(), a);
}

fn abs_wide(a: vec2u) -> vec2u {
  return select(a, neg_wide(a), i32(a.y) < 0);
}

fn lt_wide(a: vec2u, b: vec2u) -> bool {
  return select((i32(a.y) < i32(b.y)), (a.x < b.x), a.y == b.y);
}

fn min_wide(a: vec2u, b: vec2u) -> vec2u {
  return select(b, a, lt_wide(a, b));
}

fn max_wide(a: vec2u, b: vec2u) -> vec2u {
  return select(a, b, lt_wide(a, b));
}

fn shl_wide(a: vec2u, count: u32) -> vec2u {
  let near = vec2u(a.x << count, (a.y << count) | ((a.x >> 1u) >> ~count));
  return select(near, vec2u(0u, near.x), count >= 32u);
}

fn shr_wide(a: vec2u, count: u32) -> vec2u {
  let near = vec2u((a.x >> count) | ((a.y << 1u) << ~count), u32(i32(a.y) >> count));
  return select(near, widen(i32(near.y)), count >= 32u);
}

fn bit_length(a: vec2u) -> u32 {
  return select(64u, 32u, a.y == 0u) - countLeadingZeros(select(a.y, a.x, a.y == 0u));
}

// The quotient and the remainder of two magnitudes, a bit at a time.
fn long_division(a: vec2u, b: vec2u) -> vec4u {
  let short = (a.y | b.y) == 0u;
  let steps = select(i32(bit_length(a)) - i32(bit_length(b)) + 1, 0, short);
  var part = shl_wide(b, u32(steps - 1));
  var quotient = vec2u(select(0u, a.x / b.x, short), 0u);
  var rest = vec2u(a.x - quotient.x * b.x, a.y);
  for (var done = 0; done < steps; done++) {
    let fits = select((part.y < rest.y), (part.x <= rest.x), part.y == rest.y);
    rest = select(rest, sub_wide(rest, part), fits);
    quotient = vec2u((quotient.x << 1u) | u32(fits), (quotient.y << 1u) | (quotient.x >> 31u));
    part = vec2u((part.x >> 1u) | (part.y << 31u), part.y >> 1u);
  }
  return vec4u(quotient, rest);
}

fn div_wide(a: vec2u, b: vec2u) -> vec2u {
  let size = long_division(abs_wide(a), abs_wide(b)).xy;
  return select(size, neg_wide(size), i32(a.y ^ b.y) < 0);
}

fn rem_wide(a: vec2u, b: vec2u) -> vec2u {
  let size = long_division(abs_wide(a), abs_wide(b)).zw;
  return select(size, neg_wide(size), i32(a.y) < 0);
}

// The bits that do not fit an i32 are kept as one, so that the conversion rounds once.
fn wide_to_real(a: vec2u) -> f32 {
  let size = abs_wide(a);
  let dropped = max(bit_length(size), 30u) - 30u;
  let kept = shr_wide(size, dropped).x & 0x3fffffffu;
  let sticky = u32(any(shl_wide(vec2u(kept, 0u), dropped) != size));
  return f32(i32(kept | sticky)) * bitcast<f32>(((127u + dropped) << 23u) | (a.y & 0x80000000u));
}

// Some drivers convert a u32 in two halves, and so round twice.
fn unsigned_to_real(a: u32) -> f32 {
  let large = a >= 0x80000000u;
  return f32(i32(select(a, (a >> 1u) | (a & 1u), large))) * select(1f, 2f, large);
}

fn real_to_wide(x: f32) -> vec2u {
  let bits = bitcast<u32>(x);
  let exponent = (bits >> 23u) & 0xffu;
  let digits = (bits & 0x7fffffu) | 0x800000u;
  let small = vec2u(digits >> min(150u - exponent, 31u), 0u);
  let size = select(small, shl_wide(vec2u(digits, 0u), exponent - 150u), exponent > 150u);
  return select(size, neg_wide(size), i32(bits) < 0);
}
`;

const FUNCTIONS = new Map(
  `${REALS}${WIDE}${DOUBLES}`
    .trim()
    .split("\n\n")
    .map((text) => [/^fn (\w+)/m.exec(text)![1]!, text]),
);

/** The functions that a text calls, directly or through each other. */
export function libraryFor(text: string): string[] {
  const found = new Set([text]);
  for (const caller of found) {
    for (const [, name] of caller.matchAll(/\b([a-z_]+)\(/g)) {
      const callee = FUNCTIONS.get(name!);
      if (callee !== undefined) found.add(callee);
    }
  }
  return [...found].slice(1);
}

/**
 * IEEE 754 binary64 in integer arithmetic, for the doubles of an f32 kernel. A double is its two words, the low one first.
 * Each operation works out its result's leading digits exactly, with a sticky last bit for the rest, and rounds once.
 */
export const DOUBLES = `
fn size_double(a: vec2u) -> vec2u {
  return vec2u(a.x, a.y & 0x7fffffffu);
}

fn sign_double(a: vec2u) -> u32 {
  return a.y & 0x80000000u;
}

fn is_nan_double(a: vec2u) -> bool {
  return ((a.y & 0x7fffffffu) | u32(a.x != 0u)) > 0x7ff00000u;
}

fn is_finite_double(a: vec2u) -> bool {
  return (a.y & 0x7fffffffu) < 0x7ff00000u;
}

fn is_zero_double(a: vec2u) -> bool {
  return (a.x | (a.y << 1u)) == 0u;
}

fn infinity_or_nan(negative: u32, invalid: bool) -> vec2u {
  return vec2u(0u, select(negative | 0x7ff00000u, 0x7ff80000u, invalid));
}

// A finite double is its digits times 2 to its scale.
fn digits_double(a: vec2u) -> vec2u {
  return vec2u(a.x, (a.y & 0xfffffu) | select(0x100000u, 0u, (a.y & 0x7ff00000u) == 0u));
}

fn scale_double(a: vec2u) -> i32 {
  return max(i32((a.y >> 20u) & 0x7ffu), 1) - 1075;
}

// The digits with their leading bit at 2^62, and the bits of the scale that goes with them.
fn normalise(digits: vec2u, scale: i32) -> vec3u {
  let count = 63u - bit_length(digits);
  return vec3u(shl_wide(digits, count), u32(scale - i32(count)));
}

fn shr_sticky(a: vec2u, by: u32) -> vec2u {
  let count = min(by, 63u);
  let kept = shr_wide(a, count);
  return vec2u(kept.x | u32(any(shl_wide(kept, count) != a)), kept.y);
}

// The double nearest to digits * 2^scale, where the digits are below 2^63.
fn round_double(negative: u32, digits: vec2u, scale: i32) -> vec2u {
  let normal = normalise(digits, scale);
  let biased = i32(normal.z) + 1085;
  var top = normal.xy;
  if (biased < 1) { top = shr_sticky(top, u32(1 - biased)); }
  let sum = add_wide(top, vec2u(0x1ffu + ((top.x >> 10u) & 1u), 0u));
  let bits = vec2u((sum.x >> 10u) | (sum.y << 22u), (sum.y >> 10u) + (u32(max(biased, 1) - 1) << 20u));
  let size = select(select(bits, vec2u(0u, 0x7ff00000u), biased > 2046), vec2u(), (digits.x | digits.y) == 0u);
  return vec2u(size.x, size.y | negative);
}

fn neg_double(a: vec2u) -> vec2u {
  return vec2u(a.x, a.y ^ 0x80000000u);
}

fn add_double(a: vec2u, b: vec2u) -> vec2u {
  let swaps = lt_wide(size_double(a), size_double(b));
  let larger = select(a, b, swaps);
  let smaller = select(b, a, swaps);
  let cancels = sign_double(a ^ b) != 0u;
  let scale = scale_double(larger);
  let aligned = shr_sticky(shl_wide(digits_double(smaller), 9u), u32(scale - scale_double(smaller)));
  let sum = add_wide(shl_wide(digits_double(larger), 9u), select(aligned, neg_wide(aligned), cancels));
  let negative = sign_double(select(larger, a & b, (sum.x | sum.y) == 0u));
  let special = select(larger, vec2u(0u, 0x7ff80000u), cancels & !is_finite_double(smaller));
  return select(special, round_double(negative, sum, scale - 9), is_finite_double(larger));
}

fn mul_words(a: u32, b: u32) -> vec2u {
  return vec2u(a * b, mul_high(a, b));
}

fn mul_double(a: vec2u, b: vec2u) -> vec2u {
  let x = normalise(digits_double(a), scale_double(a));
  let y = normalise(digits_double(b), scale_double(b));
  let low = mul_words(x.x, y.x);
  let middle = add_wide(add_wide(mul_words(x.x, y.y), mul_words(x.y, y.x)), vec2u(low.y, 0u));
  let high = add_wide(mul_words(x.y, y.y), vec2u(middle.y, 0u));
  let negative = sign_double(a ^ b);
  let product = round_double(negative, vec2u(high.x | u32((middle.x | low.x) != 0u), high.y), i32(x.z + y.z) + 64);
  let invalid = is_nan_double(a) | is_nan_double(b) | is_zero_double(a) | is_zero_double(b);
  return select(infinity_or_nan(negative, invalid), product, is_finite_double(a) & is_finite_double(b));
}

fn roughly(a: vec2u) -> f32 {
  return f32(i32(a.y)) * 4294967296f + f32(a.x);
}

// Long division, 14 bits at a step. An f32 guesses each digit, and the exact, signed remainder makes up for its error.
fn div_double(a: vec2u, b: vec2u) -> vec2u {
  let x = normalise(digits_double(a), scale_double(a));
  let y = normalise(digits_double(b), scale_double(b));
  let divisor = shr_wide(y.xy, 10u);
  let inverse = 16384f / max(roughly(divisor), 1f);
  var rest = shr_wide(x.xy, 10u);
  var quotient = vec2u();
  for (var done = 0; done < 4; done++) {
    let digit = widen(i32(round(roughly(rest) * inverse)));
    rest = sub_wide(shl_wide(rest, 14u), mul_wide(digit, divisor));
    quotient = add_wide(shl_wide(quotient, 14u), digit);
  }
  quotient = sub_wide(quotient, vec2u(rest.y >> 31u, 0u));
  let negative = sign_double(a ^ b);
  let digits = select(vec2u(), vec2u(quotient.x | u32((rest.x | rest.y) != 0u), quotient.y), is_finite_double(b));
  let both = (is_zero_double(a) & is_zero_double(b)) | !(is_finite_double(a) | is_finite_double(b));
  let invalid = is_nan_double(a) | is_nan_double(b) | both;
  let special = invalid | is_zero_double(b) | !is_finite_double(a);
  return select(round_double(negative, digits, i32(x.z - y.z) - 56), infinity_or_nan(negative, invalid), special);
}

// JavaScript's remainder, which is exact: a long division, a bit at a step, that keeps no quotient.
fn fmod_double(a: vec2u, b: vec2u) -> vec2u {
  let x = normalise(digits_double(a), scale_double(a));
  let y = normalise(digits_double(b), scale_double(b));
  let invalid = !is_finite_double(a) | is_nan_double(b) | is_zero_double(b);
  let divisor = shr_wide(y.xy, 1u);
  var rest = shr_wide(x.xy, 2u);
  for (var left = select(i32(x.z - y.z), -1, invalid); left >= 0; left--) {
    let doubled = add_wide(rest, rest);
    let less = sub_wide(doubled, divisor);
    rest = select(less, doubled, i32(less.y) < 0);
  }
  let result = select(round_double(sign_double(a), rest, i32(y.z) + 1), a, lt_wide(size_double(a), size_double(b)));
  return select(result, vec2u(0u, 0x7ff80000u), invalid);
}

// The restoring square root, a bit at a step.
fn sqrt_double(a: vec2u) -> vec2u {
  let x = normalise(digits_double(a), scale_double(a));
  var unread = shr_wide(x.xy, x.z & 1u);
  var rest = vec2u();
  var root = vec2u();
  for (var done = 0; done < 56; done++) {
    rest = shl_wide(rest, 2u) | vec2u(unread.y >> 30u, 0u);
    unread = shl_wide(unread, 2u);
    let trial = shl_wide(root, 2u) | vec2u(1u, 0u);
    let fits = !lt_wide(rest, trial);
    rest = select(rest, sub_wide(rest, trial), fits);
    root = shl_wide(root, 1u) | vec2u(u32(fits), 0u);
  }
  let result = round_double(0u, vec2u(root.x | u32((rest.x | rest.y) != 0u), root.y), (i32(x.z + 1u) >> 1u) - 24);
  let own = is_zero_double(a) | !is_finite_double(a);
  return select(select(result, a, own), vec2u(0u, 0x7ff80000u), (sign_double(a) != 0u) & !is_zero_double(a));
}

// Integers that are in the same order as the doubles, with one for both zeros.
fn rank_double(a: vec2u) -> vec2u {
  return select(a, neg_wide(size_double(a)), sign_double(a) != 0u);
}

fn ordered_double(a: vec2u, b: vec2u) -> bool {
  return !(is_nan_double(a) | is_nan_double(b));
}

fn eq_double(a: vec2u, b: vec2u) -> bool {
  return ordered_double(a, b) & all(rank_double(a) == rank_double(b));
}

fn lt_double(a: vec2u, b: vec2u) -> bool {
  return ordered_double(a, b) & lt_wide(rank_double(a), rank_double(b));
}

fn le_double(a: vec2u, b: vec2u) -> bool {
  return ordered_double(a, b) & !lt_wide(rank_double(b), rank_double(a));
}

fn min_double(a: vec2u, b: vec2u) -> vec2u {
  let least = select(select(b, a, lt_double(a, b)), a | b, is_zero_double(a | b));
  return select(vec2u(0u, 0x7ff80000u), least, ordered_double(a, b));
}

fn max_double(a: vec2u, b: vec2u) -> vec2u {
  return neg_double(min_double(neg_double(a), neg_double(b)));
}

// The bits that lie after the point, for a size from 1 on.
fn fraction_mask(a: vec2u) -> vec2u {
  return ~shl_wide(vec2u(0xffffffffu), u32(clamp(-scale_double(a), 0, 52)));
}

// Adds the bias to the size, and drops its fraction. A size below 1 becomes 1 or 0, as the caller says.
fn whole_double(a: vec2u, bias: vec2u, one: bool) -> vec2u {
  let small = vec2u(0u, sign_double(a) | select(0u, 0x3ff00000u, one));
  return select(add_wide(a, bias) & ~fraction_mask(a), small, scale_double(a) < -52);
}

fn trunc_double(a: vec2u) -> vec2u {
  return whole_double(a, vec2u(), false);
}

fn floor_double(a: vec2u) -> vec2u {
  let outward = (sign_double(a) != 0u) & !is_zero_double(a);
  return whole_double(a, select(vec2u(), fraction_mask(a), outward), outward);
}

fn ceil_double(a: vec2u) -> vec2u {
  return neg_double(floor_double(neg_double(a)));
}

fn nearest_double(a: vec2u) -> vec2u {
  let mask = fraction_mask(a);
  let odd = any((a & add_wide(mask, vec2u(1u, 0u))) != vec2u()) & (mask.x != 0u);
  let bias = add_wide(shr_wide(mask, 1u), vec2u(u32(odd), 0u));
  return whole_double(a, bias, lt_wide(vec2u(0u, 0x3fe00000u), size_double(a)));
}

// It is exact.
fn scaled_to_double(negative: u32, digits: u32, scale: i32) -> vec2u {
  let count = countLeadingZeros(digits);
  let top = digits << count;
  let high = select((top >> 11u) + (u32(1053 + scale - i32(count)) << 20u), 0u, digits == 0u);
  return vec2u(top << 21u, high | negative);
}

fn signed_to_double(a: i32) -> vec2u {
  return scaled_to_double(u32(a) & 0x80000000u, select(u32(a), 0u - u32(a), a < 0), 0);
}

fn wide_to_double(a: vec2u) -> vec2u {
  let size = abs_wide(a);
  return round_double(sign_double(a), select(size, vec2u(0xffffffffu, 0x7fffffffu), i32(size.y) < 0), 0);
}

fn real_to_double(x: f32) -> vec2u {
  let bits = bitcast<u32>(x);
  let biased = (bits >> 23u) & 0xffu;
  let digits = (bits & 0x7fffffu) | select(0x800000u, 0u, biased == 0u);
  let finite = scaled_to_double(bits & 0x80000000u, digits, i32(max(biased, 1u)) - 150);
  return select(finite, infinity_or_nan(bits & 0x80000000u, is_nan(x)), biased == 255u);
}

fn double_to_real(a: vec2u) -> f32 {
  let biased = scale_double(a) + 179;
  let digits = (digits_double(a).y << 10u) | (a.x >> 22u) | u32((a.x << 10u) != 0u);
  let count = u32(clamp(1 - biased, 0, 31));
  let top = (digits >> count) | u32(((digits >> count) << count) != digits);
  let bits = ((top + 0x3fu + ((top >> 7u) & 1u)) >> 7u) + (u32(max(biased, 1) - 1) << 23u);
  return special(select(select(bits, 0x7f800000u, biased > 254) | sign_double(a), 0x7fc00000u, is_nan_double(a)));
}

fn double_to_wide(a: vec2u) -> vec2u {
  let scale = scale_double(a);
  let digits = digits_double(a);
  let size = select(shl_wide(digits, u32(scale) & 63u), shr_wide(digits, u32(min(-scale, 63)) & 63u), scale < 0);
  return select(size, neg_wide(size), sign_double(a) != 0u);
}
`;

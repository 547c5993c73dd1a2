/** Operands, as bits: the values where instructions go wrong, and then random ones. */
import { generator } from "./random.ts";

const REAL_FORMATS = { f16: [16, 10], bf16: [16, 7], f32: [32, 23], f64: [64, 52] };
const COUNTS = [0, 1, 8, 31, 32, 33, 5, 15, 16, 24, 63, 64, 65, 255, 256, 260, 2 ** 31, 2 ** 32 - 1];

export function bitsOf(type) {
  if (type === "count" || type === "angle" || type === "pred" || type.endsWith("x2")) return 32;
  return Math.max(Number(/\d+/.exec(type)[0]), 16);
}

function integerEdges(bits) {
  const top = 1n << BigInt(bits - 1);
  const powers = [7n, 8n, 15n, 16n, 23n, 24n, 31n, 32n, 53n].map((shift) => 1n << shift).filter((power) => power < top);
  const mixed = [0x0123456789abcdefn, 0xfedcba9876543211n, 0x7fffffbfffffffffn, 65519n, 65520n];
  const near = powers.flatMap((power) => [power - 1n, power, power + 1n, -power - 1n]);
  return [0n, 1n, -1n, top, top - 1n, 2n, -2n, 3n, top + 1n, 7n, -7n, ...mixed, ...near];
}

function realEdges(bits, fraction) {
  const one = 1n << BigInt(fraction);
  const sign = 1n << BigInt(bits - 1);
  const infinity = sign - one;
  const bias = infinity / one / 2n;
  const power = (exponent) => (BigInt(exponent) + bias) * one;
  const first = [0n, power(0), infinity, infinity + one / 2n, 1n, one, infinity - 1n, power(0) + 1n];
  const second = [
    power(0) - 1n,
    one - 1n,
    power(-1),
    power(0) + one / 2n,
    power(1) + one / 4n,
    infinity + 5n,
    power(-fraction - 1),
  ];
  const exponents = [7, 8, 15, 16, 31, 32, 63, 64, 126, 127, -14, -24, -25, -126, -127, -149, -150];
  const limits = exponents.filter((exponent) => Math.abs(exponent) < bias).flatMap((e) => [power(e), power(e) - 1n]);
  const ties = [7, 10, 23]
    .filter((kept) => kept < fraction)
    .flatMap((kept) => [1n, 3n].map((odd) => power(0) + (odd * one) / (2n << BigInt(kept))));
  return [...first, ...second, ...limits, ...ties].flatMap((value) => [value, value | sign]);
}

function edgesOf(type) {
  if (type === "count") return COUNTS.map(BigInt);
  if (type === "pred") return [0n, 1n];
  if (type === "angle")
    return realEdges(32, 23).filter(
      (bits) => (bits & 0x7fffffffn) < 0x40500000n || (bits & 0x7fffffffn) >= 0x7f800000n,
    );
  if (type.endsWith("x2"))
    return edgesOf(type.slice(0, -2)).map((low, at, all) => low | (all[(at * 7 + 2) % all.length] << 16n));
  return type in REAL_FORMATS ? realEdges(...REAL_FORMATS[type]) : integerEdges(bitsOf(type));
}

function randomOf(type, next) {
  if (type === "count") return BigInt(next() % 40);
  if (type === "pred") return BigInt(next() & 1);
  const any = (BigInt(next()) << 32n) | BigInt(next());
  const format = REAL_FORMATS[type === "angle" ? "f32" : type];
  if (format === undefined) return next() & 1 ? any : any >> BigInt(next() % 64);
  if (type !== "angle" && next() % 4 === 0) return any;
  // Near 1, so that sums cancel and round.
  const [bits, fraction] = format;
  const exponent = 2 ** (bits - fraction - 2) - 1 - (next() % 6);
  return (
    (BigInt(next() & 1) << BigInt(bits - 1)) | (BigInt(exponent) << BigInt(fraction)) | BigInt.asUintN(fraction, any)
  );
}

/** One list for each operand, of a length that is a multiple of 32. `few` is for results that are stored whole. */
export function operandsFor(types, few) {
  const mostEdges = few ? [160, 14][types.length - 1] : [160, 44, 16, 6][types.length - 1];
  let rows = [[]];
  for (const type of types) {
    const edges = edgesOf(type).slice(0, mostEdges);
    rows = rows.flatMap((row) => edges.map((edge) => [...row, edge]));
  }
  const next = generator(7);
  const count = Math.ceil((rows.length + (few ? 16 : 256)) / 32) * 32;
  while (rows.length < count) rows.push(types.map((type) => randomOf(type, next)));
  return types.map((type, position) => BigUint64Array.from(rows, (row) => BigInt.asUintN(bitsOf(type), row[position])));
}

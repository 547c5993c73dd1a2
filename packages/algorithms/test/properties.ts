/** Each function runs one algorithm on seeded data, and throws if plain JavaScript has another answer. */
import type { Device, ElementType, TypedArray } from "@offload-ts/core";
import { arrayOfValues, isBigIntType } from "@offload-ts/core/internal";
import { compact, scan, sort, topK } from "../src/index.ts";
import { isReal, type Operator } from "../src/scan/monoid.ts";
import { anyBits, expectBits, orderOf, pick, upload, type Value, valuesOf, wordsFrom } from "./oracles.ts";

export async function checkSort(
  device: Device,
  [keyType, valueType]: readonly [ElementType, ElementType?],
  length: number,
  descending: boolean,
): Promise<void> {
  const what = `sort of ${length} ${keyType} with ${valueType}${descending ? ", descending" : ""}`;
  const [keys, values] = [anyBits(keyType, length, length), anyBits(valueType ?? "u8", length, length + 1)];
  const [sorted, moved] = [upload(device, keyType, keys), valueType && upload(device, valueType, values)];
  await sort(device, sorted, { values: moved, descending });
  const order = orderOf(keyType, keys, descending);
  expectBits(await sorted.read(), pick(keyType, keys, order), what);
  if (moved) expectBits(await moved.read(), pick(valueType!, values, order), `${what}: the values`);
  sorted.free();
  moved?.free();
}

export async function checkTopK(
  device: Device,
  type: ElementType,
  length: number,
  k: number,
  smallest: boolean,
): Promise<void> {
  const what = `the ${smallest ? "least" : "greatest"} ${k} of ${length} ${type}`;
  const data = anyBits(type, length, length + k);
  // Otherwise the greatest would all be NaNs.
  const numbers = valuesOf(type, data).map((value, at) => (Number.isNaN(value) && at % 1000 > 0 ? 0 : value));
  const array = isReal(type) ? arrayOfValues(type, numbers) : data;
  const input = upload(device, type, array);
  const { values, indices } = await topK(device, input, k, { smallest });
  const best = orderOf(type, array, !smallest).slice(0, k);
  expectBits(indices, Uint32Array.from(best), `${what}: the indices`);
  expectBits(values, pick(type, array, best), what);
  input.free();
}

const keep = (value: Value, index: number): boolean => (index & 256) === 0 && (value > 1 || index % 7 === 3);

export async function checkCompact(device: Device, type: ElementType, length: number, inPlace: boolean): Promise<void> {
  const what = `compact of ${length} ${type}${inPlace ? " in place" : ""}`;
  const data = anyBits(type, length, length);
  const before = inPlace ? data : anyBits(type, length + 3, length + 1);
  const input = upload(device, type, data);
  const out = inPlace ? input : upload(device, type, before);
  const count = await compact(device, out, input, keep);
  const kept = valuesOf(type, data).flatMap((value, at) => (keep(value, at) ? [at] : []));
  if (count !== kept.length) throw new Error(`${what}: kept ${count}, not ${kept.length}`);
  const found = await out.read();
  expectBits(found.subarray(0, count), pick(type, data, kept), what);
  expectBits(found.subarray(count), before.subarray(count), `${what}: the rest`);
  input.free();
  out.free();
}

const OPERATIONS: Record<Operator, (a: bigint, b: bigint) => bigint> = {
  "+": (a, b) => a + b,
  "*": (a, b) => a * b,
  min: (a, b) => (b - a < 0 ? b : a),
  max: (a, b) => (b - a > 0 ? b : a),
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "&&": (a, b) => (a && b ? 1n : 0n),
  "||": (a, b) => (a || b ? 1n : 0n),
};

/** Whole numbers whose totals keep changing to the end, and are exact as reals in any grouping. */
function termsFor(op: Operator, type: ElementType, out: ElementType, length: number): TypedArray {
  const next = wordsFrom(length);
  const isRare = (): boolean => next() % Math.ceil(length / 8) === 0;
  const wide = (): bigint => (BigInt(next()) << 32n) | BigInt(next());
  const term = (at: number): bigint => {
    if (op === "&&" || op === "||") return (at === Math.floor(0.7 * length)) === (op === "||") ? 2n : 0n;
    if (op === "*") return isReal(out) ? (isRare() ? -1n : 1n) : wide() | 1n;
    if (op === "&" || op === "|") return (isRare() ? 1n << BigInt(next() % 32) : 0n) ^ (op === "&" ? -1n : 0n);
    if (op === "min" || op === "max") return BigInt(Math.floor(((next() % 200) - 100) * (at / length)));
    return isReal(out) ? BigInt(next() % 7) - (type.startsWith("u") ? 0n : 3n) : wide();
  };
  const terms = Array.from({ length }, (_, at) => term(at));
  return arrayOfValues(type, isBigIntType(type) ? terms : terms.map((each) => Number(BigInt.asIntN(32, each))));
}

function identityOf(op: Operator, type: ElementType): Value {
  const bits = BigInt(Number.parseInt(type.slice(1), 10) || 16);
  const greatest = (1n << (type.startsWith("i") ? bits - 1n : bits)) - 1n;
  if (op === "min") return isReal(type) ? Infinity : greatest;
  if (op === "max") return isReal(type) ? -Infinity : type.startsWith("i") ? ~greatest : 0n;
  return op === "&" ? (type === "u8c" ? 255n : -1n) : op === "*" || op === "&&" ? 1n : 0n;
}

export async function checkScan(
  device: Device,
  [op, type, outType = type]: readonly [Operator, ElementType, ElementType?],
  length: number,
  exclusive: boolean,
): Promise<void> {
  const what = `${exclusive ? "exclusive " : ""}scan by ${op} of ${length} ${type} into ${outType}`;
  const data = termsFor(op, type, outType, length);
  const input = upload(device, type, data);
  const out = exclusive && outType === type ? input : device.alloc(outType, length);
  await scan(device, out, input, { op, exclusive });

  const cell = arrayOfValues(isReal(outType) ? "f64" : outType, [isBigIntType(outType) ? 0n : 0]);
  const stored = (value: Value): Value => {
    const fits = typeof value === "number" || isBigIntType(outType);
    cell[0] = fits ? value : Number(outType === "u8c" ? value : BigInt.asIntN(33, value as bigint));
    return cell[0]!;
  };
  let total = stored(identityOf(op, outType));
  const totals = valuesOf(type, data).map((value) => {
    const before = total;
    const term = stored(BigInt(value));
    total = Math.abs(Number(total)) === Infinity ? term : stored(OPERATIONS[op](BigInt(total), BigInt(term)));
    return exclusive ? before : total;
  });
  expectBits(await out.read(), arrayOfValues(outType, totals), what);
  input.free();
  out.free();
}

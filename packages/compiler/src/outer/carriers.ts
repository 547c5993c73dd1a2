/** How outer numbers and tables that change reach a kernel as arguments. */
import { elementTypeOf } from "@offload-ts/core/internal";
import { ARRAY_CLASSES, type ElementType, type TypedArray } from "@offload-ts/core/plugin";
import { needsF64 } from "../limits.ts";

export type Table = TypedArray | readonly number[];

/** What an argument can stand for. */
export type Carried = number | bigint | Table;

type Test = (value: number | bigint) => boolean;

const numbers =
  (takes: (value: number) => boolean): Test =>
  (value) =>
    typeof value === "number" && takes(value);

/** Each with the numbers that it takes. A value that outgrows its carrier moves to a later one. */
const CARRIERS = {
  i32: numbers((value) => Object.is(value, value | 0)),
  u32: numbers((value) => Object.is(value, value >>> 0)),
  f64: numbers((value) => !needsF64(value)),
  extended: numbers(() => true),
  i64: (value) => typeof value === "bigint" && BigInt.asIntN(64, value) === value,
  u64: (value) => typeof value === "bigint" && BigInt.asUintN(64, value) === value,
} satisfies Record<string, Test>;

export type Carrier = keyof typeof CARRIERS;

/** A plain array of more numbers than this changes as one table, and not number by number. */
const MAX_SEPARATE = 16;

export function isTable(value: unknown): value is Table {
  if (!Array.isArray(value)) return elementTypeOf(value) !== undefined;
  return value.length > MAX_SEPARATE && value.findIndex((element) => typeof element !== "number") < 0;
}

export function carries(carrier: Carrier, value: Carried): boolean {
  const takes = CARRIERS[carrier];
  return typeof value !== "object"
    ? takes(value)
    : takes === CARRIERS.extended || value.every((each: number | bigint) => takes(each));
}

/** The first carrier, from `least` on, that takes the value. A typed array keeps its own type. No carrier takes a BigInt past 64 bits. */
export function carrierFor(value: Carried, least: Carrier = "i32"): Carrier | undefined {
  const own = elementTypeOf(value);
  if (own && own !== "f64") return "extended";
  const all = Object.keys(CARRIERS) as Carrier[];
  const from = Math.max(all.indexOf(least), own ? all.indexOf("f64") : 0);
  return [...all.slice(from), ...all].find((carrier) => carries(carrier, value));
}

export function typeOfCarried(value: Carried, carrier: Carrier): ElementType {
  return elementTypeOf(value) ?? (carrier === "extended" ? "f64" : carrier);
}

export function copyOf(table: Table, type = elementTypeOf(table)): Table {
  if (!type) return table.slice();
  // Only a `Float16Array` is a table of that type.
  return Reflect.construct(type === "f16" ? Reflect.get(globalThis, "Float16Array") : ARRAY_CLASSES[type], [table]);
}

/** Whether two tables of one type and length have the same contents. */
export function sameContents(a: Table, b: Table): boolean {
  if (!ArrayBuffer.isView(a) || !ArrayBuffer.isView(b)) return a.every((element, at) => Object.is(element, b[at]));
  // Views of one class keep this loop monomorphic, whatever the tables' types.
  const x = new DataView(a.buffer, a.byteOffset, a.byteLength);
  const y = new DataView(b.buffer, b.byteOffset, b.byteLength);
  const { byteLength } = x;
  let at = 0;
  for (; at + 4 <= byteLength; at += 4) if (x.getInt32(at, true) !== y.getInt32(at, true)) return false;
  for (; at < byteLength; at++) if (x.getInt8(at) !== y.getInt8(at)) return false;
  return true;
}

import { type Constant, TYPES, type Type, type Value } from "@offload-ts/compiler/ir";

export function isWide(type: Type): boolean {
  return TYPES[type].bits === 64;
}

/** WGSL has no 64-bit types, so such a value is its low and its high word. */
export function typeName(type: Type): string {
  return isWide(type) ? "vec2u" : type;
}

const SMALLEST_NORMAL = 2 ** -126;

export function bitsOfReal(value: number): number {
  return new Uint32Array(Float32Array.of(value).buffer)[0]!;
}

function realLiteral(value: number): string {
  const isPlain = Object.is(value, 0) || (Number.isFinite(value) && Math.abs(value) >= SMALLEST_NORMAL);
  if (!isPlain) return `special(0x${bitsOfReal(value).toString(16)}u)`;
  // Nine digits tell any two apart, but would round the largest up, out of range.
  const digits = Math.abs(value) > 1e38 ? value.toExponential() : String(Number(value.toPrecision(9)));
  return value < 0 ? `(${digits}f)` : `${digits}f`;
}

export function literal({ type, value }: Pick<Constant, "type" | "value">): string {
  switch (type) {
    case "bool":
      return value ? "true" : "false";
    case "u32":
      return `${value}u`;
    case "i32":
      return value < 0 ? `i32(${value})` : `${value}i`;
    case "i64": {
      const bits = BigInt.asUintN(64, BigInt(value));
      return `vec2u(${bits & 0xffffffffn}u, ${bits >> 32n}u)`;
    }
    case "f64":
      return `vec2u(${new Uint32Array(Float64Array.of(value).buffer).join("u, ")}u)`;
    default:
      return realLiteral(value);
  }
}

export function operand(value: Value): string {
  return value.kind === "temp" ? `t${value.id}` : literal(value);
}

/** The low 32 bits of an integer, as a `u32`. */
export function lowWord(text: string, type: Type): string {
  if (type === "i64") return `${text}.x`;
  return type === "u32" ? text : `u32(${text})`;
}

/** An index or a count. A constant is converted here, where a negative one is no error. */
export function wordOf(value: Value): string {
  return value.kind === "constant" ? `${value.value >>> 0}u` : lowWord(operand(value), value.type);
}

export function bitcast(text: string, from: string, to: string): string {
  return from === to ? text : `bitcast<${to}>(${text})`;
}

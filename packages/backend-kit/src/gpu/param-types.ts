/** What an image records of a parameter's type, and which declarations fit it. */
import { elementBytes, type Param } from "@offload-ts/core/plugin";

export interface Scalar {
  /** "bits" where the image does not say. */
  readonly kind: "integer" | "real" | "bits";
  readonly bytes: number;
}

export interface RecordedType {
  /**
   * An image may know only part: "word" is an integer or a pointer, "value" is anything but a pointer, and "bits" is
   * anything. A "struct" is also a vector. A "handle" is a texture, a sampler, or a pointer to memory that is not global.
   * A "local" is OpenCL's pointer to team memory, whose argument is its size in bytes.
   */
  readonly kind: "integer" | "real" | "pointer" | "struct" | "handle" | "local" | "word" | "value" | "bits";
  /** Of a struct: those that are known. */
  readonly fields?: readonly Scalar[] | undefined;
  /** Of a pointer: the numbers that it points at, if that is known. */
  readonly element?: Scalar | undefined;
}

const SCALAR_BYTES = { bool: [1, 4], i32: [4], u32: [4], f32: [4], i64: [8], u64: [8], f64: [8] } as const;

function kindOf(param: Param): Scalar["kind"] {
  return /^b?f/.test((!param.array && param.narrow) || param.type) ? "real" : "integer";
}

/** An unsigned integer may stand for bits, since no other type can: an address, or several narrow fields. */
export function fits(param: Param, { kind, bytes, fields = [], element }: RecordedType & { bytes: number }): boolean {
  if (param.array) return bytes === 8 && ["pointer", "word", "bits"].includes(kind) && holds(param, element);
  if (kind === "local") return param.type === "u32";
  if (param.structBytes !== undefined) return bytes === param.structBytes && kind !== "pointer" && kind !== "handle";
  const sizes: readonly number[] = param.narrow ? [elementBytes(param.narrow)] : SCALAR_BYTES[param.type];
  if (!sizes.includes(bytes)) return false;
  const packs = param.type === "u32" || param.type === "u64";
  const isPart = (field: Scalar): boolean =>
    (field.bytes === bytes || packs) && (field.kind === "bits" || field.kind === kindOf(param));
  // PTX and C++ keep a half as an integer, or as a struct of one.
  if (param.narrow !== undefined && kindOf(param) === "real") return kind !== "real" || param.narrow === "f16";
  if (kind === "struct") return fields.every(isPart);
  if (kind === "pointer") return param.type === "u64";
  return kind === "bits" || kind === "value" || (kind === "word" ? "integer" : kind) === kindOf(param);
}

/** Bytes are storage for any type, 16-bit integers for the bits of halves, and pairs of words stand for 64-bit integers. */
function holds(param: Param & { array: true }, element: Scalar | undefined): boolean {
  const bytes = elementBytes(param.type);
  if (element === undefined || element.bytes === 1 || bytes === 1) return true;
  if (bytes === 2 && element.bytes === 2)
    return element.kind === "integer" || param.type === "f16" || param.type === "u16";
  if (element.kind !== kindOf(param)) return false;
  return bytes === element.bytes || (element.kind === "integer" && bytes === 4 && element.bytes === 8);
}

export function describeType({ kind, bytes, fields = [], element }: RecordedType & { bytes: number }): string {
  const bits = `of ${bytes * 8} bits`;
  const name = (scalar: Scalar): string => `${scalar.kind[0]!.replace("r", "f")}${scalar.bytes * 8}`;
  return {
    integer: `an integer ${bits}`,
    real: `a real ${bits}`,
    pointer: element ? `a pointer to ${name(element)}` : `a pointer ${bits}`,
    struct: `a struct or a vector ${bits}${fields.length > 0 ? `, with ${fields.map(name).join(" and ")}` : ""}`,
    handle: "a texture, a sampler or a pointer to memory that is not global",
    local: "a local pointer, which takes its size in bytes as a u32",
    word: `a pointer or an integer ${bits}`,
    value: `a value ${bits} that is no pointer`,
    bits: `a value ${bits}`,
  }[kind];
}

const C_SCALARS: ReadonlyMap<string, Scalar> = new Map([
  ["bool", { kind: "integer", bytes: 1 }],
  ["char", { kind: "integer", bytes: 1 }],
  ["short", { kind: "integer", bytes: 2 }],
  ["int", { kind: "integer", bytes: 4 }],
  ["long", { kind: "integer", bytes: 8 }],
  ["longlong", { kind: "integer", bytes: 8 }],
  ["half", { kind: "real", bytes: 2 }],
  ["float", { kind: "real", bytes: 4 }],
  ["double", { kind: "real", bytes: 8 }],
]);

/** From a type's name in OpenCL C or CUDA, such as "uint", "float4" or "double*". A name of the user's is a "value". */
export function typeNamed(name: string): RecordedType {
  const [, base = "", lanes, star] = /^u?([a-z]+)(\d*)(\*?)$/.exec(name) ?? [];
  const scalar = C_SCALARS.get(base);
  if (name.endsWith("*")) return { kind: "pointer", element: star ? scalar : undefined };
  if (scalar === undefined) return { kind: "value" };
  return lanes ? { kind: "struct", fields: Array(Math.min(Number(lanes), 16)).fill(scalar) } : { kind: scalar.kind };
}

const MANGLED_NAMES: Readonly<Record<string, string>> = {
  ...{ v: "void", b: "bool", c: "char", a: "char", h: "uchar", s: "short", t: "ushort", i: "int", j: "uint" },
  ...{ l: "long", m: "ulong", x: "long", y: "ulong", f: "float", d: "double" },
};

/**
 * The names of a C++ function's parameter types, from its symbol under the Itanium ABI. Undefined for any other
 * symbol, and where namespaces, templates or rarer types take part.
 */
export function mangledTypes(symbol: string): string[] | undefined {
  const start = /^_Z(\d+)/.exec(symbol);
  if (start === null) return undefined;
  const token = /P|[rVK]+|S([\dA-Z]*)_|(\d+)|[a-z]/y;
  token.lastIndex = start[0].length + Number(start[1]);
  /** Each type that is not built in can be named again by its position here. */
  const substitutions: string[] = [];

  function next(): string | undefined {
    const [text, position, length] = token.exec(symbol) ?? [];
    if (text === undefined) return undefined;
    if (position !== undefined) return substitutions[position === "" ? 0 : Number.parseInt(position, 36) + 1];
    if (length === undefined && !/^[PrVK]/.test(text)) return MANGLED_NAMES[text];
    const inner = length === undefined ? next() : symbol.slice(token.lastIndex, token.lastIndex + Number(length));
    if (inner === undefined) return undefined;
    token.lastIndex += Number(length ?? 0);
    substitutions.push(text === "P" ? `${inner}*` : inner);
    return substitutions.at(-1);
  }

  const names: string[] = [];
  while (token.lastIndex < symbol.length) {
    const name = next();
    if (name === undefined) return undefined;
    names.push(name);
  }
  return names;
}

/** One of PTX's fundamental types. */
export interface Type {
  readonly name: string;
  readonly kind: "bits" | "unsigned" | "signed" | "real" | "predicate";
  /** Of the whole value, both halves included. */
  readonly bits: number;
  /** Two 16-bit values in one register. */
  readonly packed: boolean;
}

function define(name: string, kind: Type["kind"], bits: number): [string, Type] {
  return [name, { name, kind, bits, packed: name.endsWith("x2") }];
}

export const TYPES: ReadonlyMap<string, Type> = new Map([
  ...[8, 16, 32, 64].flatMap((bits) => [
    define(`b${bits}`, "bits", bits),
    define(`u${bits}`, "unsigned", bits),
    define(`s${bits}`, "signed", bits),
  ]),
  ...["f16", "bf16"].flatMap((name) => [define(name, "real", 16), define(`${name}x2`, "real", 32)]),
  define("tf32", "real", 32),
  define("f32", "real", 32),
  define("f64", "real", 64),
  define("u16x2", "unsigned", 32),
  define("s16x2", "signed", 32),
  define("pred", "predicate", 1),
  // These can be declared, so that the rest of their module loads, but no instruction takes them.
  define("b128", "bits", 128),
  ...["texref", "samplerref", "surfref"].map((name) => define(name, "bits", 64)),
]);

function typeNamed(name: string): Type {
  return TYPES.get(name)!;
}

/** The type of the same kind and another width. */
export function resized(type: Type, bits: number): Type {
  return typeNamed(`${type.name[0]}${bits}`);
}

export const B32 = typeNamed("b32");
export const B64 = typeNamed("b64");
export const U32 = typeNamed("u32");
export const S32 = typeNamed("s32");
export const U64 = typeNamed("u64");
export const F32 = typeNamed("f32");
export const PRED = typeNamed("pred");

export const BITS = ["b16", "b32", "b64"];
export const INTEGERS = ["u16", "u32", "u64", "s16", "s32", "s64"];
export const HALVES = ["f16", "f16x2", "bf16", "bf16x2"];
export const REALS = ["f32", "f64", ...HALVES];
/** What a register can be moved as. */
export const MOVABLE = [...BITS, ...INTEGERS, "f32", "f64"];
/** What memory can hold. */
export const STORABLE = [...MOVABLE, "b8", "u8", "s8"];

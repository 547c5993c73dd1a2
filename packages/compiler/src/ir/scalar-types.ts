/** The types of values and of array elements. Passes ask these tables, and name no type that they need not. */
import type { Element, RealType, Type } from "./types.ts";

interface TypeRow {
  readonly kind: "bool" | "signed" | "unsigned" | "real";
  readonly bits: number;
}

export const TYPES: Readonly<Record<Type, TypeRow>> = {
  bool: { kind: "bool", bits: 1 },
  i32: { kind: "signed", bits: 32 },
  u32: { kind: "unsigned", bits: 32 },
  i64: { kind: "signed", bits: 64 },
  b64: { kind: "signed", bits: 64 },
  f32: { kind: "real", bits: 32 },
  f64: { kind: "real", bits: 64 },
};

interface ElementRow extends TypeRow {
  /** The type in which it is loaded and stored. */
  readonly type: Type;
}

export const ELEMENTS: Readonly<Record<Element, ElementRow>> = {
  i8: { kind: "signed", bits: 8, type: "i32" },
  u8: { kind: "unsigned", bits: 8, type: "i32" },
  i16: { kind: "signed", bits: 16, type: "i32" },
  u16: { kind: "unsigned", bits: 16, type: "i32" },
  i32: { ...TYPES.i32, type: "i32" },
  u32: { ...TYPES.u32, type: "u32" },
  i64: { kind: "signed", bits: 64, type: "i64" },
  u64: { kind: "unsigned", bits: 64, type: "i64" },
  f16: { kind: "real", bits: 16, type: "f32" },
  bf16: { kind: "real", bits: 16, type: "f32" },
  f32: { ...TYPES.f32, type: "f32" },
  f64: { ...TYPES.f64, type: "f64" },
};

export function isReal(type: Type): type is RealType {
  return TYPES[type].kind === "real";
}

export function isInteger(type: Type): boolean {
  const { kind } = TYPES[type];
  return kind === "signed" || kind === "unsigned";
}

/** An integer of 32 bits. */
export function isWord(type: Type): boolean {
  return isInteger(type) && TYPES[type].bits === 32;
}

export function typeOfElement(element: Element): Type {
  return ELEMENTS[element].type;
}

/** The type that `narrow` gives a value whose width is not open to choice. */
export function machineType(type: Type): Exclude<Type, "b64"> {
  return type === "b64" ? "i64" : type;
}

/** As {@link typeOfElement}, for wide IR. */
export function wideTypeOfElement(element: Element): Type {
  const type = typeOfElement(element);
  return type === "i64" ? "b64" : type;
}

/** Whether a load gives back the very value that was stored. A narrower element wraps or rounds it. */
export function keepsValues(element: Element): boolean {
  return ELEMENTS[element].bits === TYPES[typeOfElement(element)].bits;
}

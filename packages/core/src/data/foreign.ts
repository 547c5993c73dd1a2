/**
 * The parameters of kernels that were compiled elsewhere. They take an array of structs as one pointer, a struct by value
 * whole, and scalars of 8 and 16 bits.
 */
import type { Declaration, NarrowType, Param } from "../abi/program.ts";
import { declarationOf, paramsOf } from "./declarations.ts";
import { readField, readStructs, Scalarisation, type Scalariser } from "./scalarise.ts";
import { structOf } from "./struct-array.ts";
import { layoutOf, type StructLayout } from "./struct-layout.ts";

export const NARROW_TYPES: readonly NarrowType[] = ["i8", "u8", "i16", "u16", "f16", "bf16"];

/** Undefined for a value that is no type of a parameter. */
export function foreignDeclarationOf(name: string, given: unknown): Declaration | undefined {
  const narrow = NARROW_TYPES.find((type) => type === given);
  return narrow === undefined ? declarationOf(name, given) : { name, kind: "scalar", type: "i32", narrow };
}

export function foreignParamsOf(declaration: Declaration): Param[] {
  if (declaration.kind === "scalar" && declaration.narrow !== undefined) {
    return [{ name: declaration.name, array: false, type: declaration.type, narrow: declaration.narrow }];
  }
  if (!("fields" in declaration)) return paramsOf(declaration);
  const [{ name, kind }, { bytes: structBytes, leaves }] = [declaration, layoutOf(declaration.fields)];
  return [
    kind === "structs"
      ? { name, array: true, type: "u8", structBytes }
      : { name, array: false, type: "u64", structBytes, fields: leaves.map(({ type, offset }) => ({ type, offset })) },
  ];
}

/** A struct's bytes as one unsigned integer, little-endian. */
function pack(value: unknown, layout: StructLayout, what: string): bigint {
  for (const leaf of layout.leaves) readField(value, leaf, what);
  return new Uint8Array(structOf(layout, value, what)).reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
}

const addForeignValue: Scalariser = (declaration, value, what, into) => {
  if (declaration.kind === "struct") into.push(pack(value, layoutOf(declaration.fields), what));
  else if (declaration.kind === "structs" && value !== null)
    into.push(readStructs(value, layoutOf(declaration.fields), what).views.u8);
  else into.push(value);
};

export function foreignScalarisation(name: string, declarations: readonly Declaration[]): Scalarisation {
  return new Scalarisation(name, declarations, foreignParamsOf, addForeignValue);
}

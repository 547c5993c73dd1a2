/** Structs for kernels that were compiled elsewhere, which take an array of them as one pointer, and one by value whole. */
import type { Declaration, Param } from "../abi/program.ts";
import { paramsOf } from "./declarations.ts";
import { readField, readStructs, Scalarisation, type Scalariser } from "./scalarise.ts";
import { structOf } from "./struct-array.ts";
import { layoutOf, type StructLayout } from "./struct-layout.ts";

export function foreignParamsOf(declaration: Declaration): Param[] {
  if (!("fields" in declaration)) return paramsOf(declaration);
  const [{ name, kind }, structBytes] = [declaration, layoutOf(declaration.fields).bytes];
  return [
    kind === "structs"
      ? { name, array: true, type: "u8", structBytes }
      : { name, array: false, type: "u64", structBytes },
  ];
}

/** A struct's bytes as one unsigned integer, little-endian. */
function pack(value: unknown, layout: StructLayout, what: string): bigint {
  for (const leaf of layout.leaves) readField(value, leaf, what);
  return new Uint8Array(structOf(layout, value, what)).reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
}

const addForeignValue: Scalariser = (declaration, value, what, into) => {
  if (declaration.kind === "struct") into.push(pack(value, layoutOf(declaration.fields), what));
  else if (declaration.kind === "structs") into.push(readStructs(value, layoutOf(declaration.fields), what).views.u8);
  else into.push(value);
};

export function foreignScalarisation(name: string, declarations: readonly Declaration[]): Scalarisation {
  return new Scalarisation(name, declarations, foreignParamsOf, addForeignValue);
}

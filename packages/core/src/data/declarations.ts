/**
 * Parameters as users declare them. A shaped array or a struct is scalarised: it stands for several flat parameters,
 * which are all that the rest of core, the IR and the plugins know of.
 */
import type { Declaration, Param, ScalarType } from "../abi/program.ts";
import { ELEMENT_TYPES } from "../checks.ts";
import { type ElementType, isBigIntType } from "../elements.ts";
import { isHalf } from "../halves.ts";
import { fieldsOfStruct, fieldsOfStructArray } from "./struct.ts";
import { layoutOf } from "./struct-layout.ts";

export const SCALAR_TYPES: readonly ScalarType[] = ["f32", "f64", "i32", "u32", "i64", "u64", "bool"];

export const MAX_PARAM_RANK = 3;

/** What a parameter's type may be, for messages. */
export const PARAM_TYPES_TEXT =
  `one of ${SCALAR_TYPES.join(", ")}; an array such as f32[], f32[][] or f32[][][], of ${ELEMENT_TYPES.join(", ")}; ` +
  "or a struct or its .array";

/** Undefined for a value that is no type of a parameter. */
export function declarationOf(name: string, given: unknown): Declaration | undefined {
  if (typeof given !== "string") {
    const [own, ofElements] = [fieldsOfStruct(given), fieldsOfStructArray(given)];
    if (own !== undefined) return { name, kind: "struct", fields: own };
    return ofElements && { name, kind: "structs", fields: ofElements };
  }
  if (SCALAR_TYPES.includes(given as ScalarType)) return { name, kind: "scalar", type: given as ScalarType };
  const [, element, brackets = ""] = /^(\w+)((?:\[\])+)$/.exec(given) ?? [];
  const [type, rank] = [element as ElementType, brackets.length / 2];
  if (!ELEMENT_TYPES.includes(type) || rank > MAX_PARAM_RANK) return undefined;
  return rank === 1 ? { name, kind: "array", type } : { name, kind: "shaped", type, rank };
}

export function declarationOfParam({ name, array, type }: Param): Declaration {
  return array ? { name, kind: "array", type } : { name, kind: "scalar", type };
}

export function isFlat({ kind }: Declaration): boolean {
  return kind === "scalar" || kind === "array";
}

/** The type as it is written, with a struct's fields spelt out. */
export function describeDeclaration(declaration: Declaration): string {
  if ("fields" in declaration)
    return `${layoutOf(declaration.fields).text}${declaration.kind === "structs" ? "[]" : ""}`;
  if (declaration.kind === "scalar") return declaration.narrow ?? declaration.type;
  const rank = declaration.kind === "shaped" ? declaration.rank : 1;
  return `${declaration.type}${"[]".repeat(rank)}`;
}

/** The scalar type that holds every value of an element type. */
function scalarTypeOf(type: ElementType): ScalarType {
  if (isHalf(type)) return "f32";
  return type === "f32" || type === "f64" || type === "u32" || isBigIntType(type) ? type : "i32";
}

export function paramsOf(declaration: Declaration): Param[] {
  const { name } = declaration;
  const scalar = (part: string, type: ScalarType): Param => ({ name: `${name}.${part}`, array: false, type });
  switch (declaration.kind) {
    case "scalar":
      return [{ name, array: false, type: declaration.type }];
    case "array":
      return [{ name, array: true, type: declaration.type }];
    case "shaped": {
      const axes = Array.from({ length: declaration.rank }, (_, axis) => axis);
      return [
        { name, array: true, type: declaration.type },
        ...axes.map((axis) => scalar(`shape[${axis}]`, "u32")),
        ...axes.map((axis) => scalar(`stride[${axis}]`, "i32")),
        scalar("offset", "u32"),
      ];
    }
    case "struct":
      return layoutOf(declaration.fields).leaves.map(({ path, type }) => scalar(path.join("."), scalarTypeOf(type)));
    case "structs": {
      const view = (type: ElementType, at: number): Param => ({
        name: at === 0 ? name : `${name} (as ${type})`,
        array: true,
        type,
      });
      return [...layoutOf(declaration.fields).types.map(view), scalar("length", "u32")];
    }
  }
}

/** Each declaration with the position of its first flat parameter. */
export function positionsOf(declarations: readonly Declaration[]): [Declaration, number][] {
  let next = 0;
  return declarations.map((declaration) => {
    const first = next;
    next += paramsOf(declaration).length;
    return [declaration, first];
  });
}

/** The positions of the scalars of a shaped array whose first parameter is `first`. */
export function scalarsOfShaped(first: number, rank: number): { shape: number[]; stride: number[]; offset: number } {
  const from = (start: number): number[] => Array.from({ length: rank }, (_, axis) => start + axis);
  return { shape: from(first + 1), stride: from(first + 1 + rank), offset: first + 1 + 2 * rank };
}

/** For each flat parameter, the first that is always the same memory: the views of an array of structs overlap. */
export function ownAliasesOf(declarations: readonly Declaration[]): number[] {
  return positionsOf(declarations).flatMap(([declaration, first]) =>
    paramsOf(declaration).map(({ array }, at) => (array ? first : first + at)),
  );
}

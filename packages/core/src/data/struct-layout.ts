/** Where the fields of a struct lie. The rules are C's: each field is aligned to its size, and the whole to its widest. */
import { ELEMENT_TYPES, isRecord } from "../checks.ts";
import { type ElementType, elementBytes } from "../elements.ts";

/** A struct as plain data, which threads and bundles can carry. The order of its keys is that of its fields. */
export interface FieldTypes {
  readonly [name: string]: ElementType | FieldTypes;
}

export interface Field {
  readonly name: string;
  /** In bytes, from the start of the struct that has it. */
  readonly offset: number;
  readonly type: ElementType | StructLayout;
}

/** A number in a struct, at any depth. */
export interface Leaf {
  readonly path: readonly string[];
  /** In bytes, from the start of the outermost struct. */
  readonly offset: number;
  readonly type: ElementType;
}

export interface StructLayout {
  readonly bytes: number;
  readonly alignment: number;
  readonly fields: readonly Field[];
  readonly leaves: readonly Leaf[];
  /** The types of its leaves, each once. */
  readonly types: readonly ElementType[];
  /** Such as `{ mass: f32, at: { x: f32, y: f32 } }`. Structs with one text are one type. */
  readonly text: string;
}

export const STRUCT_LIMITS = { leaves: 256, depth: 8 } as const;

/** JavaScript reorders keys that are whole numbers, and `__proto__` is no key at all. */
export function isFieldName(name: string): boolean {
  return !/^\d+$/.test(name) && name !== "__proto__";
}

/** Whether data from elsewhere describes a struct within the limits. */
export function areFieldTypes(value: unknown): value is FieldTypes {
  let leaves = 0;
  const isValid = (type: unknown, depth: number): boolean => {
    if (!isRecord(type)) return ELEMENT_TYPES.includes(type as ElementType) && ++leaves <= STRUCT_LIMITS.leaves;
    const names = Object.keys(type);
    if (names.length === 0 || depth === STRUCT_LIMITS.depth) return false;
    return names.every((name) => isFieldName(name) && isValid(type[name], depth + 1));
  };
  return isRecord(value) && isValid(value, 0);
}

function roundUp(bytes: number, alignment: number): number {
  return Math.ceil(bytes / alignment) * alignment;
}

function leavesOf({ name, offset, type }: Field): Leaf[] {
  if (typeof type === "string") return [{ path: [name], offset, type }];
  return type.leaves.map((leaf) => ({ path: [name, ...leaf.path], offset: offset + leaf.offset, type: leaf.type }));
}

function textOf({ name, type }: Field): string {
  return `${/^[\w$]+$/.test(name) ? name : JSON.stringify(name)}: ${typeof type === "string" ? type : type.text}`;
}

function layOut(declared: FieldTypes): StructLayout {
  let [end, alignment] = [0, 1];
  const fields = Object.entries(declared).map(([name, own]): Field => {
    const type = typeof own === "string" ? own : layoutOf(own);
    const size = typeof type === "string" ? { bytes: elementBytes(type), alignment: elementBytes(type) } : type;
    const offset = roundUp(end, size.alignment);
    end = offset + size.bytes;
    alignment = Math.max(alignment, size.alignment);
    return { name, offset, type };
  });
  const leaves = fields.flatMap(leavesOf);
  const types = [...new Set(leaves.map(({ type }) => type))];
  const text = `{ ${fields.map(textOf).join(", ")} }`;
  return { bytes: roundUp(end, alignment), alignment, fields, leaves, types, text };
}

const layouts = new WeakMap<FieldTypes, StructLayout>();

export function layoutOf(fields: FieldTypes): StructLayout {
  if (!layouts.has(fields)) layouts.set(fields, layOut(fields));
  return layouts.get(fields)!;
}

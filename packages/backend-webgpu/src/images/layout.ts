/** Where WGSL puts the numbers of a type in a buffer. */
import { roundUp } from "../constants.ts";

export interface Scalar {
  readonly type: "f32" | "f16" | "i32" | "u32";
  readonly atomic: boolean;
  readonly offset: number;
}

export interface Layout {
  /** A runtime-sized array counts as one element. */
  readonly bytes: number;
  readonly alignment: number;
  /** For a number. */
  readonly scalar?: Omit<Scalar, "offset">;
  /** For a struct. */
  readonly members?: readonly { readonly name: string; readonly offset: number; readonly layout: Layout }[];
  /** For a vector, a matrix or an array. */
  readonly items?: { readonly layout: Layout; readonly stride: number; readonly count: number | undefined };
}

/** The module's own names. */
export interface Definitions {
  numberOf(expression: string): number | undefined;
  /** The text that follows the name of an alias, or of a struct. */
  aliasOf(name: string): string | undefined;
  membersOf(name: string): string | undefined;
}

const SUFFIXES: Readonly<Record<string, string>> = { f: "f32", h: "f16", i: "i32", u: "u32" };
const OPAQUE: Layout = { bytes: 0, alignment: 1 };

/** Splits at the commas that are outside all brackets. */
function listOf(text: string): string[] {
  const items = [""];
  let [round, angled] = [0, 0];
  for (const letter of text) {
    round += letter === "(" ? 1 : letter === ")" ? -1 : 0;
    if (round === 0) angled += letter === "<" ? 1 : letter === ">" ? -1 : 0;
    if (letter === "," && round === 0 && angled === 0) items.push("");
    else items[items.length - 1] += letter;
  }
  return items.flatMap((item) => item.trim() || []);
}

function repeated(layout: Layout, count: number | undefined, alignment = layout.alignment): Layout {
  const stride = roundUp(layout.bytes, layout.alignment);
  return { bytes: stride * (count ?? 1), alignment, items: { layout, stride, count } };
}

function vector(layout: Layout, count: number): Layout {
  return repeated(layout, count, layout.bytes * (count === 2 ? 2 : 4));
}

export function layoutOf(type: string, definitions: Definitions): Layout {
  const [, name = "", template = ""] = /^([^<]*)(?:<(.*)>)?$/s.exec(type.replace(/^\s*=|[\s;]/g, "")) ?? [];
  const [alias, members] = [definitions.aliasOf(name), definitions.membersOf(name)];
  if (alias !== undefined) return layoutOf(alias, definitions);
  if (members !== undefined) return structOf(members, definitions);
  if (name === "f32" || name === "f16" || name === "i32" || name === "u32") {
    const bytes = name === "f16" ? 2 : 4;
    return { bytes, alignment: bytes, scalar: { type: name, atomic: false } };
  }

  const [, columns, rows, suffix = ""] = /^(?:vec|mat(\d)x)(\d)([fhiu]?)$/.exec(name) ?? [];
  if (rows === undefined && name !== "atomic" && name !== "array") return OPAQUE;
  const [first = SUFFIXES[suffix] ?? "", count] = listOf(template);
  const inner = layoutOf(first, definitions);
  if (name === "atomic") return { ...inner, scalar: { type: inner.scalar!.type, atomic: true } };
  if (name === "array") return repeated(inner, count === undefined ? undefined : definitions.numberOf(count));
  const column = vector(inner, Number(rows));
  return columns === undefined ? column : repeated(column, Number(columns));
}

function structOf(body: string, definitions: Definitions): Layout {
  let [end, alignment] = [0, 1];
  const members = listOf(body.replace(/[{}]/g, "")).map((text) => {
    const [, name, type] = /([^\s):]+)\s*:(.*)/s.exec(text)!;
    const attribute = (which: string): number | undefined =>
      definitions.numberOf(new RegExp(String.raw`@\s*${which}\s*\(\s*([^\s,)]*)`).exec(text)?.[1] ?? "");
    const layout = layoutOf(type!, definitions);
    const own = attribute("align") ?? layout.alignment;
    const offset = roundUp(end, own);
    end = offset + (attribute("size") ?? layout.bytes);
    alignment = Math.max(alignment, own);
    return { name: name!, offset, layout };
  });
  return { bytes: roundUp(end, alignment), alignment, members };
}

/**
 * The numbers that an expression may reach: `path` has its members, swizzles and bracketed indices. Where it ends at a
 * struct, that is taken to lead to the members that the code names anywhere, which leaves out padding. Two items of an
 * array stand for all.
 */
export function scalarsAt(layout: Layout, path: readonly string[], named: ReadonlySet<string>, offset = 0): Scalar[] {
  const { scalar, members, items } = layout;
  const [step, ...rest] = path;
  if (scalar !== undefined) return [{ ...scalar, offset }];
  if (members !== undefined) {
    const chosen = members.filter(({ name }) => (step === undefined ? named.has(name) : name === step));
    return (chosen.length > 0 ? chosen : members).flatMap((member) =>
      scalarsAt(member.layout, rest, named, offset + member.offset),
    );
  }
  if (items === undefined) return [];
  const all = Array.from({ length: Math.min(items.count ?? 2, items.layout.scalar ? 4 : 2) }, (_, at) => at);
  const index = /^\[(\d+)[iu]?\]$/.exec(step ?? "")?.[1];
  const swizzle = /^\w+$/.test(step ?? "") ? [...step!].map((letter) => "xyzwrgba".indexOf(letter) % 4) : undefined;
  return (swizzle ?? (index === undefined ? all : [Number(index)])).flatMap((at) =>
    scalarsAt(items.layout, rest, named, offset + at * items.stride),
  );
}

/** All its numbers, in order. */
export function allScalars({ scalar, members, items }: Layout, offset = 0): Scalar[] {
  if (scalar !== undefined) return [{ ...scalar, offset }];
  if (members !== undefined) return members.flatMap((member) => allScalars(member.layout, offset + member.offset));
  if (items === undefined) return [];
  return Array.from({ length: items.count ?? 1 }, (_, at) =>
    allScalars(items.layout, offset + at * items.stride),
  ).flat();
}

/** Its size without any padding. */
export function filledBytes({ bytes, members, items }: Layout): number {
  if (members !== undefined) return members.reduce((sum, { layout }) => sum + filledBytes(layout), 0);
  return items === undefined ? bytes : filledBytes(items.layout) * (items.count ?? 1);
}

/** Its size without the padding at its end. */
export function extentOf({ bytes, members, items }: Layout): number {
  if (members !== undefined) return members.at(-1)!.offset + extentOf(members.at(-1)!.layout);
  return items === undefined ? bytes : items.stride * ((items.count ?? 1) - 1) + extentOf(items.layout);
}

/** Early WGSL had to wrap every buffer's array in a struct, and much still does. */
export function unwrapped(layout: Layout): Layout {
  return layout.members?.length === 1 ? unwrapped(layout.members[0]!.layout) : layout;
}

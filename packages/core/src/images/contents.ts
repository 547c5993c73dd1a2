import type { Entry } from "../abi/plugin.ts";
import type { Param } from "../abi/program.ts";
import { OffloadError } from "../errors.ts";

/** A parameter of an image's entry. An image that keeps only sizes has kinds that are all "bits". */
export interface EntryParam {
  readonly offset: number;
  readonly bytes: number;
  readonly kind: "integer" | "real" | "bits";
}

/** What a plugin needs to know of an image that was compiled elsewhere. */
export interface Contents {
  readonly entries: ReadonlyMap<string, readonly EntryParam[]>;
  readonly variables: readonly string[];
}

const SCALAR_BYTES = { bool: [1, 4], i32: [4], u32: [4], f32: [4], i64: [8], u64: [8], f64: [8] } as const;

/** The parameters of an entry, once they are found to match those that the user declared. Throws `IMAGE`. */
export function matchEntry(contents: Contents, { name, params }: Entry): readonly EntryParam[] {
  const actual = contents.entries.get(name);
  if (actual === undefined) {
    const present = [...contents.entries.keys()];
    const hint = present.some((entry) => entry.startsWith("_Z")) ? ' C++ keeps a name only under extern "C".' : "";
    throw new OffloadError("IMAGE", `The image has no entry "${name}". Its entries: ${listed(present)}.${hint}`);
  }
  if (actual.length !== params.length) {
    throw new OffloadError(
      "IMAGE",
      `The entry "${name}" takes ${actual.length} parameters (${listed(actual.map(describe))}), but params lists ` +
        `${params.length}. List them all, in the entry's order.`,
    );
  }
  params.forEach((param, position) => {
    if (fits(param, actual[position]!)) return;
    throw new OffloadError(
      "IMAGE",
      `Parameter ${position + 1} of the entry "${name}" is ${describe(actual[position]!)}, but params declares ` +
        `"${param.name}" as ${param.type}${param.array ? "[]" : ""}. Match the entry's order and types.`,
    );
  });
  return actual;
}

export function listed(names: readonly string[]): string {
  return names.length === 0 ? "none" : names.join(", ");
}

function fits(param: Param, { bytes, kind }: EntryParam): boolean {
  const sizes: readonly number[] = param.array ? [8] : SCALAR_BYTES[param.type];
  const real = !param.array && (param.type === "f32" || param.type === "f64");
  return sizes.includes(bytes) && (kind === "bits" || (kind === "real") === real);
}

function describe({ bytes, kind }: EntryParam): string {
  if (kind === "bits") return `a value of ${bytes * 8} bits`;
  if (kind === "real") return `a real of ${bytes * 8} bits`;
  return bytes === 8 ? "a pointer or an integer of 64 bits" : `an integer of ${bytes * 8} bits`;
}

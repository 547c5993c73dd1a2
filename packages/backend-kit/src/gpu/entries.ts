/** Checks the parameters that the user declared for an image from elsewhere against those that the image records. */
import { listed } from "@offload-ts/core/internal";
import { type Entry, type Launch, OffloadError } from "@offload-ts/core/plugin";
import { describeParam, missingEntry, writtenButRead } from "../image-errors.ts";
import { describeType, fits, mangledTypes, type RecordedType, typeNamed } from "./param-types.ts";

/** A parameter of an image's entry. */
export interface EntryParam extends RecordedType {
  readonly offset: number;
  readonly bytes: number;
  /** The entry is known to store through it. */
  readonly written?: boolean;
}

/** The entries and the variables that an image declares. */
export interface ImageContents {
  readonly entries: ReadonlyMap<string, readonly EntryParam[]>;
  readonly variables: readonly string[];
}

/** No GPU has memory below this address. */
const LOWEST_ADDRESS = 1n << 32n;

/** The parameters of an entry, once they are found to match those that the user declared. Throws `IMAGE`. */
export function matchEntry(contents: ImageContents, { name, params, access }: Entry): readonly EntryParam[] {
  const recorded = contents.entries.get(name);
  if (recorded === undefined) throw missingEntry(name, [...contents.entries.keys()]);
  const others = recorded.filter(({ kind }) => kind !== "local");
  // A lone local pointer may be left out, and then points at the launch's `sharedBytes`.
  const omitsLocal = others.length === recorded.length - 1 && others.length === params.length;
  const actual = withMangledTypes(name, omitsLocal ? others : recorded);
  if (actual.length !== params.length) {
    throw new OffloadError(
      "IMAGE",
      `The entry "${name}" takes ${actual.length} parameters (${listed(actual.map(describeType))}), but params lists ` +
        `${params.length}. List them all, in the entry's order.`,
    );
  }
  params.forEach((param, position) => {
    if (actual[position]!.written && access[position] === "read") throw writtenButRead(name, param.name);
    if (fits(param, actual[position]!)) return;
    throw new OffloadError(
      "IMAGE",
      `Parameter ${position + 1} of the entry "${name}" is ${describeType(actual[position]!)}, but params declares ` +
        `"${param.name}" as ${describeParam(param)}. Match the entry's order and types.`,
    );
  });
  return actual;
}

/** A `u64` may stand for a pointer, as null or as an address from another library, but not as a count. Throws `IMAGE`. */
export function checkAddresses(actual: readonly EntryParam[], { entry, args }: Launch): void {
  for (let position = 0; position < args.length; position++) {
    const arg = args[position];
    if (typeof arg !== "bigint" || actual[position]!.kind !== "pointer" || arg === 0n || arg >= LOWEST_ADDRESS)
      continue;
    throw new OffloadError(
      "IMAGE",
      `Parameter ${position + 1} of the entry "${entry.name}" is a pointer, but params declares ` +
        `"${entry.params[position]!.name}" as u64, and ${arg} is no address. Declare it as an array.`,
    );
  }
}

/** A C++ symbol spells out its parameters' types, of which the rest of an image may keep only the sizes. */
function withMangledTypes(symbol: string, params: readonly EntryParam[]): readonly EntryParam[] {
  const names = mangledTypes(symbol);
  if (names?.length !== params.length) return params;
  return params.map((param, position) => {
    const named = typeNamed(names[position]!);
    const tellsMore = named.kind === "value" ? param.kind === "bits" : param.kind !== "handle";
    return tellsMore ? { ...param, ...named } : param;
  });
}

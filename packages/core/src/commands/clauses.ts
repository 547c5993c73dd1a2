import { badArgument, checkKeys } from "../checks.ts";
import { hasGaps, isShaped, readShaped } from "../data/shaped.ts";
import { bytesOfStructs, type StructArray } from "../data/struct-array.ts";
import { windowOf } from "../data/windows.ts";
import { elementBytes, elementTypeOf, lengthOf, type TypedArray } from "../elements.ts";
import { OffloadError } from "../errors.ts";
import { DeviceRange } from "../memory/allocation.ts";
import {
  detachedBufferOf,
  type HostBuffer,
  type HostRange,
  overlapGroups,
  unusableBuffer,
} from "../memory/host-buffer.ts";
import { type Lattice, latticeOf } from "../memory/lattice.ts";
import { hostOperand } from "../memory/operand.ts";

export type Clause = "to" | "from" | "tofrom" | "alloc" | "release" | "delete";

/** The clauses of a mapping call: each is a list of arrays. */
export type Clauses<Name extends Clause, Array = TypedArray | StructArray> = {
  readonly [Key in Name]?: readonly Array[] | undefined;
};

export interface MapOptions {
  /** Copy even where the reference count says that there is no need. */
  readonly always?: boolean | undefined;
  /** An array that is not mapped yet is a `MAPPING` error. */
  readonly present?: boolean | undefined;
  /** Copy what goes to the device during the call, so that the caller may change it at once. */
  readonly snapshot?: boolean | undefined;
}

const CLAUSES = {
  data: ["to", "from", "tofrom", "alloc"],
  enter: ["to", "alloc"],
  exit: ["from", "release", "delete"],
  update: ["to", "from"],
} as const satisfies Record<string, readonly Clause[]>;

const OPTIONS = ["always", "present", "snapshot"];

/** A range that a call names, and all that its clauses ask of it. */
export interface MapItem extends HostRange {
  /** Names it in errors. */
  readonly what: string;
  readonly to: boolean;
  readonly from: boolean;
  readonly deletes: boolean;
  /** For a shaped array with gaps, which only `update` takes. */
  readonly elements?: Lattice | undefined;
}

export interface MapCall extends MapOptions {
  /** None is empty, and no two overlap, but for those with `elements`. */
  readonly items: readonly MapItem[];
  /** For `exit`, the buffers that were detached while they may have been mapped. Their ranges cannot be told. */
  readonly detached: readonly HostBuffer[];
  /** Why some of what was asked for cannot come back. */
  readonly loss: OffloadError | undefined;
}

/** Checks a call's arguments, and merges the arrays that repeat or overlap in it. */
export function readMapCall(name: keyof typeof CLAUSES, clauses: unknown, options: unknown = {}): MapCall {
  const lists = checkKeys(`The first argument of ${name}`, clauses, CLAUSES[name]);
  const flags = checkKeys(`The options of ${name}`, options, OPTIONS);
  for (const key of OPTIONS) {
    const flag = flags[key];
    if (flag !== undefined && typeof flag !== "boolean") throw badArgument(`The option ${key}`, "a boolean", flag);
  }
  const items: MapItem[] = [];
  const detached: HostBuffer[] = [];
  let loss: OffloadError | undefined;
  for (const clause of CLAUSES[name]) {
    const list = lists[clause] ?? [];
    if (!Array.isArray(list)) throw badArgument(`The clause ${clause} of ${name}`, "a list of arrays, like [x]", list);
    for (let index = 0; index < list.length; index++) {
      const [array, what] = [bytesOfStructs(list[index]) as TypedArray, `${clause}[${index}] of ${name}`];
      const gone =
        name === "exit" && elementTypeOf(array) && lengthOf(array) === 0 ? detachedBufferOf(array) : undefined;
      if (gone === undefined) {
        const item = isShaped(array) ? readShapedItem(name, array, clause, what) : readItem(array, clause, what);
        if (item.start < item.end) items.push(item);
      } else {
        detached.push(gone);
        if (clause === "from") loss ??= unusableBuffer(what, array);
      }
    }
  }
  const { always, present, snapshot } = flags as MapOptions;
  return { always, present, snapshot, detached, loss, items: items.length < 2 ? items : merge(items) };
}

function readItem(value: unknown, clause: Clause, what: string): MapItem {
  if (value instanceof DeviceRange) {
    throw new OffloadError("ARGUMENT", `${what} is a DeviceArray, which needs no mapping. Move its data with copy.`);
  }
  const type = elementTypeOf(value);
  if (type === undefined) throw badArgument(what, "a typed array that kernels can take", value);
  const { owner, start, end } = hostOperand(value as TypedArray, type, what);
  return {
    owner,
    start,
    end,
    what,
    to: clause === "to" || clause === "tofrom",
    from: clause === "from" || clause === "tofrom",
    deletes: clause === "delete",
  };
}

function readShapedItem(call: string, value: unknown, clause: Clause, what: string): MapItem {
  if (call !== "update") {
    throw new OffloadError("ARGUMENT", `${what} is a shaped array. Map its data, and it is present with any shape.`);
  }
  const array = readShaped(value, what);
  const item = readItem(windowOf(array), clause, what);
  const size = elementBytes(array.type);
  return hasGaps(array) ? { ...item, elements: latticeOf(array, item.start - array.first * size, size) } : item;
}

function merge(items: readonly MapItem[]): MapItem[] {
  const whole = overlapGroups(items.filter(({ elements }) => !elements)).map(({ owner, start, end, members }) => {
    if (members.length === 1) return members[0]!;
    return {
      owner,
      start,
      end,
      what: `${members[0]!.what}, with the arrays that overlap it,`,
      to: members.some((member) => member.to),
      from: members.some((member) => member.from),
      deletes: members.some((member) => member.deletes),
    };
  });
  return [...whole, ...items.filter(({ elements }) => elements)];
}

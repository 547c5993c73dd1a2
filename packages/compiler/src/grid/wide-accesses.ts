/**
 * Load and store vectorisation: joins a thread's accesses to neighbouring elements into one wide access: the channels of a pixel, the fields of a
 * record, or the trips of an unrolled loop. A joined load stands where the first did, and a store where the last did.
 */
import { elementBytes } from "@offload-ts/core/plugin";
import { Affine } from "../analysis/affine.ts";
import { Builder } from "../ir/builder.ts";
import { isPure } from "../ir/effects.ts";
import { isWord } from "../ir/scalar-types.ts";
import type { ArrayRef, Body, KernelIR, Statement, Value } from "../ir/types.ts";
import { mapBodies, walk } from "../ir/walk.ts";
import { removeDeadCode } from "../passes/dead-code.ts";
import type { GridTarget } from "./layout.ts";

type Access = Statement & { kind: "load" | "store" };

const MAX_ELEMENTS = 4;

/** Accesses to one array, at constant distances, which may pass each other. Each is listed with its first offset. */
interface Batch {
  readonly key: string;
  readonly accesses: { readonly access: Access; readonly offset: number }[];
  readonly stored: Set<number>;
}

function valuesOf(access: Access): readonly Value[] {
  return access.kind === "load" ? access.results : access.args.slice(1);
}

export function widenAccesses(ir: KernelIR, target: GridTarget): KernelIR {
  const { teamAccesses } = target;
  const widened = widen(ir, target, () => teamAccesses !== undefined);
  if (teamAccesses !== "vectors") return widened;
  const scalar = new Set<number>();
  walk(
    widened.body,
    (each) =>
      each.kind === "store" && each.array.space === "team" && each.args.length === 2 && scalar.add(each.array.id),
  );
  return scalar.size === 0 ? widened : widen(ir, target, ({ id }) => !scalar.has(id));
}

function widen(
  ir: KernelIR,
  { accessBytes, joinsPairs }: GridTarget,
  takes: (teamArray: ArrayRef) => boolean,
): KernelIR {
  const affine = new Affine(ir);
  const builder = new Builder(ir.nextId);
  const replacements = new Map<Statement, Body>();

  /** `members` are of one kind, and lie in the `width` elements from `start`. */
  function join(members: Batch["accesses"], start: number, width: number): void {
    const places = members.flatMap(({ access, offset }) =>
      valuesOf(access).map((value, at) => ({ access, value, place: offset + at - start })),
    );
    if (members.length < 2 || new Set(places.map(({ place }) => place)).size < width) return;
    const loads = members[0]!.access.kind === "load";
    const { access: anchor, offset } = members.at(loads ? 0 : -1)!;
    builder.at = anchor.at;
    for (const { access } of members) replacements.set(access, []);
    const joined = builder.collect(() => {
      const index = builder.op("sub", anchor.args[0], offset - start);
      const values = places.toSorted((a, b) => a.place - b.place).map(({ value }) => value);
      if (!loads) return builder.store(anchor.array, index, ...values);
      const results = Array.from({ length: width }, () => builder.temp(values[0]!.type));
      builder.emit({ ...anchor, kind: "load", args: [index], results });
      for (const { value, place } of places) {
        if (value.kind === "temp")
          builder.emit({ kind: "compute", op: "convert", args: [results[place]!], results: [value] });
      }
    });
    replacements.set(anchor, joined);
  }

  function close({ accesses }: Batch): void {
    const { array, args } = accesses[0]!.access;
    const widest = Math.min(MAX_ELEMENTS, accessBytes / elementBytes(array.element));
    const width = Math.min(widest, affine.alignmentOf(affine.of(args[0])));
    if (accesses.length < 2 || width < 2 || (width < widest && !joinsPairs)) return;
    const runs = new Map<string, Batch["accesses"]>();
    for (const member of accesses) {
      const name = `${member.access.kind} ${member.offset & -width}`;
      runs.set(name, [...(runs.get(name) ?? []), member]);
    }
    for (const members of runs.values()) join(members, members[0]!.offset & -width, width);
  }

  function visit(list: Body): Body {
    /** One for each group of arrays that is written, since accesses at an unknown distance must keep their order. */
    const open = new Map<string, Batch>();
    const closeAll = (): void => {
      open.forEach(close);
      open.clear();
    };
    for (const statement of list) {
      const { kind } = statement;
      if (isPure(statement) || "variable" in statement) continue;
      if ((kind !== "load" && kind !== "store") || !isWord(statement.args[0].type)) closeAll();
      else if (
        (statement.array.space === "team" && takes(statement.array)) ||
        (statement.array.space === "global" && ir.aligned)
      ) {
        const { array } = statement;
        const { key: terms, offset } = affine.of(statement.args[0]);
        const key = `${array.id} ${terms}`;
        const name = array.space !== "global" ? `@${array.id}` : array.readOnly ? key : `${array.group}`;
        const offsets = valuesOf(statement).map((_, at) => offset + at);
        let batch = open.get(name);
        if (batch?.key !== key || offsets.some((each) => batch!.stored.has(each))) {
          if (batch !== undefined) close(batch);
          batch = { key, accesses: [], stored: new Set() };
          open.set(name, batch);
        }
        batch.accesses.push({ access: statement, offset });
        if (kind === "store") for (const each of offsets) batch.stored.add(each);
      }
    }
    closeAll();
    return list.flatMap((statement) => replacements.get(statement) ?? [mapBodies(statement, visit)]);
  }

  const body = visit(ir.body);
  return replacements.size === 0 ? ir : { ...ir, body: removeDeadCode(body), nextId: builder.nextId };
}

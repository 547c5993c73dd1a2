/**
 * Privatisation: gives each team its own copy, in team memory, of the start of an array that the kernel only accumulates
 * into, such as a histogram. Atomics on a few places in global memory would queue behind each other.
 */

import { type Accumulating, accumulatedArrays, identityOf } from "../analysis/reductions.ts";
import { GPU } from "../costs.ts";
import type { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import { ELEMENTS, isReal, typeOfElement } from "../ir/scalar-types.ts";
import type { Body, Element, GlobalArray, KernelIR, LocalArray, Value } from "../ir/types.ts";
import { rewrite, walk } from "../ir/walk.ts";
import { haveSameBits } from "../passes/reservation.ts";

export interface TeamCopy {
  readonly array: GlobalArray;
  readonly op: Accumulating;
  readonly own: LocalArray;
  /** No index can lie past it. */
  readonly isWhole: boolean;
}

/** By array id, a number above every index of its atomics, as far as their types and masks show one. */
function reachOfAtomics(body: Body): Map<number, number> {
  const ends = new Map<number, number>();
  const reach = new Map<number, number>();
  const endOf = (value: Value): number =>
    (value.kind === "temp" ? ends.get(value.id) : value.value >= 0 ? value.value + 1 : undefined) ?? Infinity;
  walk(body, (statement) => {
    const { args, results } = statement;
    if (statement.kind === "load" && statement.array.element === "u8") ends.set(results[0]!.id, 256);
    if (statement.kind === "compute" && (statement.op === "and" || statement.op === "convert")) {
      if (!args.some(({ type }) => isReal(type))) ends.set(results[0]!.id, Math.min(...args.map(endOf)));
    }
    if (statement.kind !== "atomic") return;
    reach.set(statement.array.id, Math.max(reach.get(statement.array.id) ?? 0, endOf(statement.args[0])));
  });
  return reach;
}

export function planPrivateCopies(builder: Builder, { body, arithmetic }: KernelIR): TeamCopy[] {
  const mayRegroup = ({ element }: GlobalArray): boolean => arithmetic !== "strict" || !isReal(typeOfElement(element));
  const found = [...accumulatedArrays(body)].filter(([array]) => mayRegroup(array));
  const reach = found.length > 0 ? reachOfAtomics(body) : undefined;
  return found.map(([array, op]) => {
    // Only whole words have atomics of their own.
    const [name, element] = [array.name, typeOfElement(array.element) as Element];
    const room = Math.floor((GPU.maxPrivatisedElements * 32) / ELEMENTS[element].bits / found.length);
    const needed = reach!.get(array.id)!;
    const own: LocalArray = { id: builder.id(), name, element, space: "team", length: Math.min(room, needed) };
    return { array, op, own, isWhole: needed <= room };
  });
}

/** `body` is that of a team of `threads` along x, and every thread reaches its end. */
export function privatise(builder: Builder, body: Body, copies: readonly TeamCopy[], threads: number): Body {
  if (copies.length === 0) return body;

  function forElements(visit: (copy: TeamCopy, index: Value, identity: Value) => void): void {
    const thread = builder.input({ what: "thread", axis: 0 }, "u32");
    for (const copy of copies) {
      const { element, length } = copy.own;
      const identity = constant(typeOfElement(element), identityOf(copy.op, copy.array.element));
      builder.for([thread, length, threads], (index) => visit(copy, index, identity), {
        maxTrips: Math.ceil(length / threads),
      });
    }
  }

  const redirected = rewrite(body, (statement) => {
    if (statement.kind !== "atomic") return [statement];
    const copy = copies.find(({ array }) => array.id === statement.array.id);
    if (copy === undefined) return [statement];
    const [index, value] = statement.args;
    if (copy.isWhole) return [{ ...statement, array: copy.own }];
    builder.at = statement.at;
    return builder.collect(() =>
      builder.if(
        builder.op("lt", index, copy.own.length),
        () => builder.atomic(copy.op, copy.own, index, value),
        () => builder.emit(statement),
      ),
    );
  });

  builder.at = undefined;
  return builder.collect(() => {
    forElements(({ own }, index, identity) => builder.store(own, index, identity));
    builder.barrier();
    builder.emitAll(redirected);
    builder.barrier();
    // An element that changed was reached by an index that passed its check.
    forElements(({ array, op, own }, index, identity) => {
      const total = builder.load(own, index);
      builder.if(builder.op("not", haveSameBits(builder, total, identity)), () =>
        builder.atomic(op, array, index, total),
      );
    });
  });
}

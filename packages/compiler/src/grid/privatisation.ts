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
  /** No index can lie past it, and it is not replicated. */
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
    return { array, op, own, isWhole: needed <= room && !isReal(typeOfElement(element)) };
  });
}

/** How a copy's elements are laid out: `slots` of the array's, each as `replicas` neighbours. */
interface Replication {
  readonly replicas: Value;
  readonly slots: Value;
}

/**
 * An atomic on a real is a loop of compare-and-swap, which goes round once for each thread that meets there. So a short
 * array of reals is replicated, and neighbouring threads take different replicas.
 */
function replicate(b: Builder, { array, own }: TeamCopy): Replication {
  if (!isReal(typeOfElement(own.element))) return { replicas: constant("u32", 1), slots: constant("u32", own.length) };
  const length = b.op("max", b.input({ what: "length", param: array.param }, "u32"), 1);
  const replicas = b.op("min", b.op("max", b.op("div", constant("u32", own.length), length), 1), GPU.maxReplicas);
  return { replicas, slots: b.op("div", constant("u32", own.length), replicas) };
}

/** `body` is that of a team of `threads` along x, and every thread reaches its end. */
export function privatise(b: Builder, body: Body, copies: readonly TeamCopy[], threads: number): Body {
  if (copies.length === 0) return body;
  b.at = undefined;
  return b.collect(() => {
    const thread = b.input({ what: "thread", axis: 0 }, "u32");
    const layouts = copies.map((copy) => {
      const { replicas, slots } = replicate(b, copy);
      const identity = constant(typeOfElement(copy.own.element), identityOf(copy.op, copy.array.element));
      const hints = { maxTrips: Math.ceil(copy.own.length / threads) };
      return { ...copy, replicas, slots, identity, hints, replica: b.op("rem", thread, replicas) };
    });
    for (const { own, identity, hints } of layouts)
      b.for([thread, own.length, threads], (index) => b.store(own, index, identity), hints);
    b.barrier();

    const redirected = rewrite(body, (statement) => {
      const copy = statement.kind === "atomic" && layouts.find(({ array }) => array.id === statement.array.id);
      if (!copy) return [statement];
      const [index, value] = statement.args as readonly [Value, Value];
      const inCopy = (): void => {
        const place = b.op("add", b.op("mul", b.convert(index, "u32"), copy.replicas), copy.replica);
        b.atomic(copy.op, copy.own, place, value);
      };
      b.at = statement.at;
      return b.collect(() => {
        if (copy.isWhole) inCopy();
        else b.if(b.op("lt", index, b.convert(copy.slots, index.type)), inCopy, () => b.emit(statement));
      });
    });
    b.at = undefined;
    b.emitAll(redirected);
    b.barrier();

    for (const { array, op, own, replicas, replica, slots, identity, hints } of layouts) {
      const flush = (slot: Value): void => {
        // Each thread starts from its own replica, so that neighbours read different banks.
        const at = (number: Value): Value => b.op("add", b.op("mul", slot, replicas), number);
        const total = b.variable(identity.type);
        b.set(total, b.load(own, at(replica)));
        const addNext = (step: Value): void => {
          const next = b.load(own, at(b.op("rem", b.op("add", replica, step), replicas)));
          b.set(total, b.op(op, b.get(total), next));
        };
        if (replicas.kind !== "constant") b.for([1, replicas], addNext, { maxTrips: GPU.maxReplicas });
        // An element that changed was reached by an index that passed its check.
        const value = b.get(total);
        b.if(b.op("not", haveSameBits(b, value, identity)), () => b.atomic(op, array, slot, value));
      };
      b.for([thread, slots, threads], flush, hints);
    }
  });
}

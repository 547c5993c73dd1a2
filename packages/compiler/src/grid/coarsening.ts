/**
 * Thread coarsening: decides whether a thread should run several work items at once. That keeps more loads in flight,
 * lets neighbouring accesses join into wide ones, and does once what the items have in common.
 */
import { elementBytes } from "@offload-ts/core/plugin";
import { Affine } from "../analysis/affine.ts";
import { CONSECUTIVE, UNIFORM } from "../analysis/shapes.ts";
import { differingIn, type Seeds, Uniformity } from "../analysis/uniformity.ts";
import { GPU } from "../costs.ts";
import { OPERATORS } from "../ir/operators.ts";
import { isReal } from "../ir/scalar-types.ts";
import type { GlobalArray, Input, KernelIR, Statement } from "../ir/types.ts";
import { contains, isLoop, sizeOf, walk } from "../ir/walk.ts";
import { type Jam, partition } from "../passes/jam.ts";
import { unrollShortLoops } from "../passes/unroll-short-loops.ts";
import { speculateBranches, speculateClamps } from "./speculation.ts";

type Access = Statement & { kind: "load" | "store"; array: GlobalArray };

export interface Coarsening extends Jam {
  /** The kernel to jam, in which a fault at {@link MISSPECULATION} starts the items again, one at a time. */
  readonly ir: KernelIR;
  readonly items: number;
  /** A thread's items are neighbours. Otherwise they lie a subgroup's width apart, so that each access still coalesces. */
  readonly adjacent: boolean;
}

export function planCoarsening(kernel: KernelIR, accessBytes: number): Coarsening | undefined {
  const { maxItems, maxStatements } = GPU.coarsening;
  if (sizeOf(kernel.body) > maxStatements) return undefined;
  const isFastest = (input: Input): boolean => input.what === "index" && input.axis === kernel.rank - 1;
  const seeds: Seeds = { input: (input) => (isFastest(input) ? CONSECUTIVE : UNIFORM) };
  // A filter's taps become constant offsets, which neighbouring items turn out to share.
  const unrolled = unrollShortLoops(kernel);
  const isFlat = sizeOf(unrolled.body) <= maxStatements && !contains(unrolled.body, isLoop);
  const ir = speculateClamps(isFlat ? unrolled : kernel, seeds);
  const { body } = ir;
  const uniformity = speculateBranches(body, seeds);
  const parts = partition(body, uniformity);
  // Uneven loops run in turn, so a thread with several of them only holds up its subgroup for longer.
  if (!parts || contains(parts.apart, isLoop)) return undefined;
  // A loop that divides or takes roots is bound by them, so more items would only cost registers.
  const isSlow = (each: Statement): boolean =>
    each.kind === "compute" &&
    OPERATORS[each.op].slow === true &&
    isReal(each.results[0].type) &&
    !uniformity.isUniform(each.results[0]);
  if (contains(body, (each) => isLoop(each) && contains(each.body, isSlow))) return undefined;

  const isOwnAccess = (statement: Statement): statement is Access =>
    (statement.kind === "load" || statement.kind === "store") &&
    statement.array.space === "global" &&
    !uniformity.isUniform(statement.args[0]);
  const accesses = parts.together.filter(isOwnAccess);
  if (accesses.length === 0) return undefined;
  // An item that walks a row of its own needs a line of the cache for it, and several such would evict each other.
  const walksRow = (each: Statement): boolean =>
    isOwnAccess(each) && each.kind === "load" && Number.isNaN(uniformity.shape(each.args[0]).stride);
  const walksRowAgain = (each: Statement): boolean => isLoop(each) && contains(each.body, walksRow);
  if (contains(body, (each) => isLoop(each) && contains(each.body, walksRowAgain))) return undefined;

  const affine = new Affine(ir);
  // The first of a thread's neighbouring items is at a multiple of their number.
  const alignmentOfAtom = (atom: number): number => {
    const definition = affine.definitionOf(atom);
    return definition?.kind === "input" && isFastest(definition.input) ? maxItems : 1;
  };
  /** The items' elements lie this close together, from an aligned one on or a constant away from it. */
  const isWithin = (most: number, { args: [index] }: Access): boolean => {
    const { stride, exact } = uniformity.shape(index);
    return exact && stride > 0 && stride <= most && affine.alignmentOf(affine.of(index), alignmentOfAtom) >= maxItems;
  };
  const joined = accesses.filter((access) => isWithin(1, access) && affine.of(access.args[0]).offset % maxItems === 0);
  const items = Math.min(maxItems, accessBytes / Math.max(...joined.map(({ array }) => elementBytes(array.element))));
  const strided = { ...parts, ir, uniformity, items: maxItems, adjacent: false };
  // The bytes of a few pixels fill whole words, whatever their channels, and `widenAccesses` finds those.
  const isPixel = (access: Access): boolean => elementBytes(access.array.element) === 1 && isWithin(maxItems, access);
  if (ir.aligned && joined.length === 0 && accesses.every(isPixel)) return { ...strided, adjacent: true };
  if (!ir.aligned || joined.length === 0 || items < 2) return strided;

  const rowOf = ({ array, args }: Access): string => `${array.id} ${affine.of(args[0]).key}`;
  const rows = new Set(joined.filter(({ array }) => array.readOnly).map(rowOf));
  // With neighbouring items, an access that is not joined skips memory. A subgroup's bytes still lie in one line of
  // the cache, and what lies beside a joined load is mostly in it already.
  const isHarmless = (access: Access): boolean =>
    Math.abs(uniformity.shape(access.args[0]).stride) !== 1 ||
    (access.kind === "load" && elementBytes(access.array.element) === 1);
  const others = accesses.filter((access) => !joined.includes(access) && !rows.has(rowOf(access)));
  if (!others.every(isHarmless) || contains(parts.apart, (each) => isOwnAccess(each) && !isHarmless(each)))
    return strided;
  return { ...strided, items, adjacent: true, joined: new Set(joined) };
}

/**
 * Where every item makes every store to an array, and a thread's items make it as one, two threads that reach the same
 * run both store its first element, and race anyway.
 */
export function ownedRunsOf({ ir, joined }: Coarsening): Set<number> {
  if (!joined) return new Set();
  const amongItems = new Uniformity(
    ir.body,
    differingIn(({ what }) => what === "index"),
  );
  const owned = new Set(ir.arrays.map(({ id }) => id));
  walk(
    ir.body,
    (each) => each.kind === "store" && (!joined.has(each) || amongItems.isPartial(each)) && owned.delete(each.array.id),
  );
  return owned;
}

/**
 * Thread coarsening: decides whether a thread should run several work items at once. That keeps more loads in flight,
 * lets neighbouring accesses join into wide ones, and does once what the items have in common.
 */
import { elementBytes } from "@offload-ts/core/plugin";
import { Affine } from "../analysis/affine.ts";
import { CONSECUTIVE, UNIFORM } from "../analysis/shapes.ts";
import { GPU } from "../costs.ts";
import { OPERATORS } from "../ir/operators.ts";
import { isReal } from "../ir/scalar-types.ts";
import type { GlobalArray, Input, KernelIR, Statement } from "../ir/types.ts";
import { contains, isLoop, sizeOf } from "../ir/walk.ts";
import { type Jam, partition } from "../passes/jam.ts";
import { speculateBranches } from "./speculation.ts";

type Access = Statement & { kind: "load" | "store"; array: GlobalArray };

export interface Coarsening extends Jam {
  readonly items: number;
  /** A thread's items are neighbours. Otherwise they lie a subgroup's width apart, so that each access still coalesces. */
  readonly adjacent: boolean;
}

export function planCoarsening(ir: KernelIR, accessBytes: number): Coarsening | undefined {
  const { maxItems, maxStatements } = GPU.coarsening;
  const { body } = ir;
  if (sizeOf(body) > maxStatements) return undefined;
  const isFastest = (input: Input): boolean => input.what === "index" && input.axis === ir.rank - 1;
  const uniformity = speculateBranches(body, { input: (input) => (isFastest(input) ? CONSECUTIVE : UNIFORM) });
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

  const affine = new Affine(ir);
  // The first of a thread's neighbouring items is at a multiple of their number.
  const alignmentOfAtom = (atom: number): number => {
    const definition = affine.definitionOf(atom);
    return definition?.kind === "input" && isFastest(definition.input) ? maxItems : 1;
  };
  const joined = accesses.filter(({ args: [index] }) => {
    const [{ stride, exact }, form] = [uniformity.shape(index), affine.of(index)];
    return (
      exact && stride === 1 && form.offset % maxItems === 0 && affine.alignmentOf(form, alignmentOfAtom) >= maxItems
    );
  });
  const items = Math.min(maxItems, accessBytes / Math.max(...joined.map(({ array }) => elementBytes(array.element))));
  const strided = { ...parts, uniformity, items: maxItems, adjacent: false };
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

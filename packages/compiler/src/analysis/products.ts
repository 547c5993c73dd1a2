/**
 * Finds the loop that matrix units can run: one that only sums products of two halves, of which one is the same along each
 * of two axes. How it finds their elements, and what comes before and after it, is free.
 */
import { type HalfType, isHalf } from "@offload-ts/core/internal";
import { isConvergent, isPure, writes } from "../ir/effects.ts";
import type { Body, GlobalArray, KernelIR, Operator, Statement, StatementOf, Value, Variable } from "../ir/types.ts";
import { contains, definitionsIn, isCheck, isLoop, isThrow } from "../ir/walk.ts";
import type { Axis } from "../schedule/types.ts";
import { type Affine, atomsOf } from "./affine.ts";
import { differingIn, Uniformity } from "./uniformity.ts";

export type Factor = StatementOf<"load"> & { readonly array: GlobalArray };

export interface Product {
  /** The statements before the loop. They have no effect but to fail, so they may be run again. */
  readonly prologue: Body;
  readonly loop: StatementOf<"for">;
  readonly epilogue: Body;
  readonly sum: Variable;
  readonly element: HalfType;
  /** For each of the two axes, the load that is the same along the other. */
  readonly factors: readonly [Factor, Factor];
}

const POLYNOMIAL: readonly Operator[] = ["add", "sub", "mul", "neg", "convert"];

/** The loads whose product a trip adds to its only variable, fused or not. */
function accumulationIn({ body }: StatementOf<"for">): { sum: Variable; loads: Factor[] } | undefined {
  const definitions = definitionsIn(body);
  const definitionOf = (value: Value): Statement | undefined =>
    value.kind === "temp" ? definitions.get(value.id) : undefined;
  const [get, set, ...others] = body.filter((each) => "variable" in each);
  if (get?.kind !== "get" || set?.kind !== "set" || others.length > 0) return undefined;
  const [update, sum] = [definitionOf(set.args[0]), set.variable];
  if (get.variable.id !== sum.id || sum.type !== "f32" || update?.kind !== "compute") return undefined;

  const operands = update.args.map(definitionOf);
  const [term] = operands.filter((each) => each !== get);
  const isFused = update.op === "mulAdd" && operands[2] === get;
  const isPlain = update.op === "add" && operands.includes(get) && term?.kind === "compute" && term.op === "mul";
  const loads = isFused ? operands.slice(0, 2) : isPlain ? term.args.map(definitionOf) : [];
  const isFactor = (each: Statement | undefined): each is Factor =>
    each?.kind === "load" && each.array.space === "global" && each.array.readOnly;
  return loads.length === 2 && loads.every(isFactor) ? { sum, loads } : undefined;
}

/** It takes wide IR and narrowed IR alike, and no check that range analysis may leave stands in its way. */
export function productIn({ body, arithmetic }: KernelIR, axes: readonly [Axis, Axis]): Product | undefined {
  const at = body.findIndex(isLoop);
  const loop = body[at];
  const found = loop?.kind === "for" && arithmetic !== "strict" ? accumulationIn(loop) : undefined;
  if (loop?.kind !== "for" || found === undefined || loop.args[2].kind !== "constant") return undefined;
  const { element } = found.loads[0]!.array;
  if (!isHalf(element) || found.loads[1]!.array.element !== element) return undefined;
  const prologue = body.slice(0, at);
  if (contains(prologue, (each) => writes(each) || isLoop(each) || isConvergent(each))) return undefined;

  const along = axes.map(
    (axis) =>
      new Uniformity(
        body,
        differingIn((input) => input.what === "index" && input.axis === axis),
      ),
  );
  const isSameAlong = (side: number, { args }: Statement): boolean => args.every((arg) => along[side]!.isUniform(arg));
  // A check that a whole row or column shares is made by the thread that fetches for it.
  const isShared = (each: Statement): boolean =>
    (each.kind === "load" || each.kind === "bounds" || (isCheck(each) && !contains([each], isThrow))) &&
    (isSameAlong(0, each) || isSameAlong(1, each));
  const isQuiet = loop.body.every((each) => isPure(each) || "variable" in each || isShared(each));
  const factors = [found.loads, found.loads.toReversed()].find(
    ([first, second]) => isSameAlong(1, first!) && isSameAlong(0, second!),
  ) as Product["factors"] | undefined;
  if (!isQuiet || factors === undefined || !isSameAlong(0, loop) || !isSameAlong(1, loop)) return undefined;
  return { prologue, loop, epilogue: body.slice(at + 1), sum: found.sum, element, factors };
}

/**
 * Whether a product in wide IR is one in every program that may be made of it, as it must be for their bits to agree. Other
 * operators may become branches, `math` may become a loop, and a load that no trip changes may leave its own.
 */
export function survivesNarrowing({ prologue, loop, factors }: Product, affine: Affine): boolean {
  const isPolynomial = (each: Statement): boolean =>
    each.kind === "compute" ? POLYNOMIAL.includes(each.op) : each.kind !== "math" && each.kind !== "if";
  const moves = ({ args: [index] }: Factor): boolean => atomsOf(affine.of(index)).includes(loop.results[0].id);
  return loop.body.every(isPolynomial) && factors.every(moves) && !contains(prologue, ({ kind }) => kind === "math");
}

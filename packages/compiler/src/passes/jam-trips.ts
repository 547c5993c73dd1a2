/**
 * Unroll-and-jam of an outer loop. Where each of its trips walks the same row, as a search for the nearest centroid does,
 * several trips go round the inner loop together and load the row once. Each keeps its own order, so no result changes.
 */
import { Liveness } from "../analysis/liveness.ts";
import { differingIn, Uniformity } from "../analysis/uniformity.ts";
import { countMentions, localTo, type Mentions, variablesSetIn } from "../analysis/variables.ts";
import { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import { EFFECTS } from "../ir/effects.ts";
import { isWord } from "../ir/scalar-types.ts";
import type { Body, Input, KernelIR, Statement, StatementOf, Value, Variable } from "../ir/types.ts";
import { contains, escapesFrom, isLoop, rewrite, sizeOf, usedTemps, walkInLoops } from "../ir/walk.ts";
import { emitJammedBy, type Jam, partition } from "./jam.ts";
import { inductionAt, tripsOf } from "./unroll.ts";

type For = StatementOf<"for">;

/** Stands for the induction variable, so that uniformity analysis takes trips for work items. */
const TRIP: Input = { what: "scalar", param: -1 };

/** A trip in two parts. The heads of several trips run together, and then their tails in turn. */
interface Split extends Jam {
  readonly head: Body;
  readonly tail: Body;
  /** The variables that the head sets, by id. They carry nothing from one trip to the next. */
  readonly own: ReadonlyMap<number, Variable>;
}

/** It has no effect, and sees none of the kernel's. */
function isIndependent(statement: Statement): boolean {
  if (statement.kind === "load") return statement.array.space === "global" && statement.array.readOnly;
  const { removable, convergent } = EFFECTS[statement.kind];
  return statement.kind === "exit" || (removable === true && !convergent);
}

function sharesLoads(head: Body, uniformity: Uniformity): boolean {
  let shares = false;
  walkInLoops(head, (each, depth) => {
    shares ||= depth > 0 && each.kind === "load" && uniformity.isUniform(each.args[0]);
  });
  return shares;
}

/** Splits a trip after its last inner loop. Undefined if heads may not run early, or would share no load. */
function split({ body, results }: For, inKernel: Mentions): Split | undefined {
  const cut = body.findLastIndex(isLoop) + 1;
  const [before, after] = [body.slice(0, cut), body.slice(cut)];
  if (cut === 0 || contains(before, (each) => !isIndependent(each)) || escapesFrom(body).size > 0) return undefined;

  const own = variablesSetIn(before);
  const [liveness, isLocal] = [new Liveness(body), localTo(body, inKernel)];
  if ([...own.values()].some((each) => !isLocal(each) || liveness.has(liveness.before(body), each))) return undefined;

  // A read of what an earlier trip left sinks to the tail, unless the head needs it.
  const [setLater, needed] = [variablesSetIn(after), usedTemps(before)];
  const isCarried = (each: Statement): boolean =>
    each.kind === "get" && setLater.has(each.variable.id) && !own.has(each.variable.id);
  const sinks = (each: Statement): boolean => isCarried(each) && !needed.has(each.results[0]!.id);
  const head: Body = [{ kind: "input", input: TRIP, args: [], results }, ...before.filter((each) => !sinks(each))];
  const tail = [...before.filter(sinks), ...after];
  if (contains(head, isCarried)) return undefined;

  const uniformity = new Uniformity(
    head,
    differingIn((input) => input === TRIP),
  );
  const parts = partition(head, uniformity);
  if (parts === undefined || contains(parts.apart, isLoop) || !sharesLoads(head, uniformity)) return undefined;
  return { head, tail, own, uniformity, together: parts.together, apart: [...parts.apart, ...tail] };
}

function emitJammedLoop(b: Builder, loop: For, parts: Split, factor: number): void {
  const [, end, step] = loop.args;
  const groups = b.op("div", tripsOf(b, loop), factor);
  const firstOf = (group: Value): Value => inductionAt(b, loop, b.op("mul", group, factor));
  b.for([0, groups], (group) => {
    const first = firstOf(group);
    const trips = Array.from({ length: factor }, (_, trip) => {
      const induction = b.op("add", first, b.op("mul", step, trip));
      const input = (each: Input): Value | undefined => (each === TRIP ? induction : undefined);
      return new Cloner(b, { input, renames: ({ id }) => parts.own.has(id) });
    });
    emitJammedBy(b, { body: parts.head, reductions: [] }, parts, trips);
    for (const trip of trips) trip.body(parts.tail);
  });
  b.emit({ ...loop, args: [firstOf(groups), end, step], maxTrips: factor - 1 });
}

/** `factor` is the most trips to jam, and `budget` the most statements in the copies of all loops. */
export function jamTrips(ir: KernelIR, limits: { readonly factor: number; readonly budget: number }): KernelIR {
  const b = new Builder(ir.nextId);
  let inKernel: Mentions | undefined;
  let { budget } = limits;
  const body = rewrite(ir.body, (loop) => {
    if (loop.kind !== "for" || !loop.body.some(isLoop) || loop.maxTrips !== undefined) return [loop];
    if (!isWord(loop.results[0].type) || loop.args[2].kind !== "constant") return [loop];
    const size = sizeOf(loop.body);
    const factor = 2 ** Math.floor(Math.log2(Math.min(limits.factor, budget / size)));
    inKernel ??= countMentions(ir.body);
    const parts = factor >= 2 ? split(loop, inKernel) : undefined;
    if (parts === undefined) return [loop];
    budget -= factor * size;
    return b.collect(() => emitJammedLoop(b, loop, parts, factor));
  });
  return { ...ir, body, nextId: b.nextId };
}

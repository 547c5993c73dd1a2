/**
 * Chooses which loops a GPU unrolls. That saves a trip's test and counter, and puts the loads of several trips together,
 * where they can be widened or be in flight at once. WebGPU drivers seldom unroll, and ptxas does not where a trip branches.
 */
import { differingIn, Uniformity } from "../analysis/uniformity.ts";
import { GPU } from "../costs.ts";
import { Builder } from "../ir/builder.ts";
import { isConvergent } from "../ir/effects.ts";
import { OPERATORS } from "../ir/operators.ts";
import { isWord } from "../ir/scalar-types.ts";
import type { Body, KernelIR, Statement, StatementOf } from "../ir/types.ts";
import { contains, escapesFrom, isLoop, rewrite, walk } from "../ir/walk.ts";
import { constantTrips } from "../passes/counted-loops.ts";
import { unrollBy, unrollCompletely } from "../passes/unroll.ts";
import type { GridTarget } from "./layout.ts";

function operationsIn(body: Body): number {
  let count = 0;
  walk(body, ({ kind }) => {
    if (kind !== "get" && kind !== "set") count++;
  });
  return count;
}

/** Its code dwarfs the loop's own. A 64-bit division is an inner loop too, and many copies of one can stall a driver. */
function isHeavy(statement: Statement): boolean {
  if (statement.kind !== "compute")
    return isLoop(statement) || isConvergent(statement) || statement.kind === "atomic" || statement.kind === "log";
  return (statement.op === "div" || statement.op === "rem") && statement.results[0].type === "i64";
}

function isSlow(statement: Statement): boolean {
  return statement.kind === "math" || (statement.kind === "compute" && OPERATORS[statement.op].slow === true);
}

export function unrollLoops(ir: KernelIR, { unrollsArithmetic }: GridTarget): KernelIR {
  const { factor, smallTrip, longRun, loopBudget, kernelBudget } = GPU.unrolling;
  const b = new Builder(ir.nextId);
  let budget: number = kernelBudget;
  let inTeam: Uniformity | undefined;

  function afford(operations: number): boolean {
    if (operations > Math.min(loopBudget, budget)) return false;
    budget -= operations;
    return true;
  }

  function emitLoop(loop: StatementOf<"for">): void {
    const loads = contains(loop.body, (each) => each.kind === "load" && each.array.space === "global");
    const isPlain = isWord(loop.results[0].type) && loop.args[2].kind === "constant" && loop.maxTrips === undefined;
    if (loop.unroll) {
      unrollCompletely(b, loop);
      return;
    }
    if (!isPlain || !(loads || unrollsArithmetic || escapesFrom(loop.body).size > 0) || contains(loop.body, isHeavy)) {
      b.emit(loop);
      return;
    }
    const [trips, size] = [constantTrips(loop), operationsIn(loop.body)];
    const copies = size <= smallTrip ? 2 * factor : factor;
    // A copy needs its induction variable, and mostly an index too.
    const perCopy = size + 4;
    if (loop.unrolled && (size > longRun || contains(loop.body, isSlow))) {
      b.emit(loop);
    } else if (trips !== undefined && afford(trips * perCopy)) {
      unrollCompletely(b, loop);
    } else if (afford(copies * perCopy)) {
      inTeam ??= new Uniformity(
        ir.body,
        differingIn(({ what }) => what === "thread"),
      );
      // A subgroup would run as many single trips as any thread had left over, so here each copy keeps its test.
      const isUneven = loads && size <= smallTrip && !inTeam.isUniform(loop.args[1]);
      unrollBy(b, loop, copies, isUneven ? "tests" : "remainder");
    } else {
      b.emit(loop);
    }
  }

  const body = rewrite(ir.body, (statement) =>
    statement.kind === "for" ? b.collect(() => emitLoop(statement)) : [statement],
  );
  return { ...ir, body, nextId: b.nextId };
}

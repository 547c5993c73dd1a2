/**
 * Unrolls short loops with constant bounds, such as those over a filter's taps. What was a
 * variable offset is then a constant one, which shapes, assumptions and the C compiler's treatment of private arrays need.
 */
import { CPU } from "../costs.ts";
import { Builder } from "../ir/builder.ts";
import { isConvergent } from "../ir/effects.ts";
import type { Body, KernelIR, Statement } from "../ir/types.ts";
import { contains, exitsTo, isLoop, rewrite, walk } from "../ir/walk.ts";
import { constantTrips } from "./counted-loops.ts";
import { simplify } from "./simplify.ts";
import { unrollCompletely } from "./unroll.ts";

export function expandedSize(body: Body): number {
  let size = 0;
  walk(body, ({ kind }) => {
    size += kind === "math" ? CPU.unrolling.mathStatements : kind === "get" || kind === "set" ? 0 : 1;
  });
  return size;
}

export function unrollShortLoops(ir: KernelIR): KernelIR {
  const b = new Builder(ir.nextId);
  const hinders = (each: Statement): boolean => isLoop(each) || isConvergent(each) || each.kind === "log";
  let added = 0;
  const body = rewrite(ir.body, (loop) => {
    if (loop.kind !== "for" || (constantTrips(loop) ?? Infinity) > CPU.unrolling.maxTrips) return [loop];
    const room = Math.min(CPU.unrolling.loopBudget, CPU.unrolling.kernelBudget - added);
    if (expandedSize(loop.body) > room || exitsTo(loop.body, loop.label) || contains(loop.body, hinders)) return [loop];
    const copies = b.collect(() => unrollCompletely(b, loop));
    if (expandedSize(copies) > room) return [loop];
    added += expandedSize(copies);
    return copies;
  });
  return added === 0 ? ir : simplify({ ...ir, body, nextId: b.nextId });
}

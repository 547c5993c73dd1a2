/** Passes that keep a kernel clear of what a GPU, or its compiler, gets wrong. */
import type { GridKernel } from "../grid/layout.ts";
import { isWord } from "../ir/scalar-types.ts";
import type { Statement, Value } from "../ir/types.ts";
import { definitionsIn, usedTemps, walk } from "../ir/walk.ts";
import { KernelBuilder } from "./builder.ts";
import type { TeamIR } from "./target.ts";

/** From this size up, flushing the other operand of a sum to zero cannot change the sum. */
const SWAMPS_SUBNORMALS = 2 ** -100;

/** Adds tiny terms to an `f32` in global memory by a compare-and-swap loop, which keeps subnormals. */
export function guardAtomicSums(ir: TeamIR): TeamIR {
  const b = new KernelBuilder(ir);
  const used = usedTemps(ir.body);
  return b.expand("atomic", (atomic) => {
    const { array, args, results } = atomic;
    if (array.space !== "global" || array.element !== "f32" || atomic.op !== "add") return;
    const [index, term] = args;
    const [words, seen] = [{ ...array, id: b.id(), element: "u32" } as const, b.variable("u32")];
    const retry = (done: number): void => {
      const assumed = b.get(seen);
      const sum = b.bitcast(b.op("add", b.bitcast(assumed, "f32"), term), "u32");
      b.if(b.op("eq", sum, assumed), () => b.exit(done));
      b.set(seen, b.atomic("compareExchange", words, index, sum, assumed));
      b.if(b.op("eq", b.get(seen), assumed), () => b.exit(done));
    };
    const isRead = used.has(results[0].id);
    b.if(
      b.op("lt", b.op("abs", term), SWAMPS_SUBNORMALS),
      () => {
        b.set(seen, b.result("u32", { kind: "load", array: words, args: [index], scope: "device" }));
        b.loop(retry);
      },
      () => (isRead ? b.set(seen, b.bitcast(b.result("f32", atomic), "u32")) : b.emit(atomic)),
    );
    if (isRead) b.define(results[0], b.bitcast(b.get(seen), "f32"));
  });
}

/**
 * ptxas 13.0 fuses an integer minimum or maximum with the next one, and gets some results wrong: on sm_90, whether
 * `max(0, min(i, 3))` equals 3. It finds a maximum in a `select` too. An opaque zero hides those patterns.
 */
export function hideClamps(ir: TeamIR): TeamIR {
  const b = new KernelBuilder(ir);
  const definitions = definitionsIn(ir.body);
  const isExtreme = (each?: Statement): boolean => each?.kind === "compute" && (each.op === "min" || each.op === "max");
  return b.expand("compute", (statement) => {
    if (!isWord(statement.results[0].type) || !(isExtreme(statement) || statement.op === "select")) return;
    const isAtRisk = (arg: Value): boolean =>
      arg.kind === "temp" ? isExtreme(statement) && isExtreme(definitions.get(arg.id)) : arg.value === 0;
    const hidden = (arg: Value): Value => b.op("xor", arg, b.scalar("zero", arg.type));
    b.emit({
      ...statement,
      args: statement.args.map((arg) => (isWord(arg.type) && isAtRisk(arg) ? hidden(arg) : arg)),
    });
  });
}

/** Marks the arrays in which a store may write a whole run of four elements. */
export function markOwnedRuns(ir: TeamIR, { ownedRuns }: GridKernel): TeamIR {
  const shared = new Set<number>();
  walk(ir.body, (each) => each.kind === "store" && !ownedRuns?.has(each.array.id) && shared.add(each.array.id));
  return { ...ir, arrays: ir.arrays.map((array) => (shared.has(array.id) ? array : { ...array, ownsRuns: true })) };
}

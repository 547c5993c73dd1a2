/**
 * Loop interchange, for work items that each walk down a column. The trips of their loops are cut into short stages, and
 * all the items of a wide panel make one stage before any makes the next, so memory is read along its rows:
 *
 *     for each stage, while any work item is suspended
 *       for each work item of the panel
 *         what comes before the loop; resume; the stage's trips; suspend
 *
 * What follows the last loop is a stage of its own. Each item makes its trips in their order, so no result changes.
 */
import { Affine, atomsOf } from "../../analysis/affine.ts";
import { slicer } from "../../analysis/slices.ts";
import { Builder } from "../../ir/builder.ts";
import { constant } from "../../ir/fold.ts";
import { isWord } from "../../ir/scalar-types.ts";
import type { KernelIR, LocalArray, StatementOf, Value } from "../../ir/types.ts";
import { arraysIn, contains, escapesFrom } from "../../ir/walk.ts";
import { inductionAt, tripsOf } from "../../passes/unroll.ts";
import { Aside, carriedBy } from "./aside.ts";
import { emitAlong, findPath, STAGE } from "./stages.ts";

type For = StatementOf<"for">;

export interface Interchange {
  /** The trips in a stage. */
  readonly depth: number;
  /** A work item that needs another stage sets its one element. */
  readonly suspended: LocalArray;
}

const NEGATIVE_ZERO = constant("f32", -0);

/** Tells the loops that move through memory, and that all work items go round equally often. */
function walksDown(ir: KernelIR): (loop: For) => boolean {
  const [sliceOf, affine] = [slicer(ir.body), new Affine(ir)];
  return ({ args, results: [induction], body }) =>
    isWord(induction.type) &&
    args[2].kind === "constant" &&
    sliceOf(args)?.axes.size === 0 &&
    escapesFrom(body).size === 0 &&
    contains(body, (each) => "array" in each && atomsOf(affine.of(each.args[0]!)).includes(induction.id));
}

/** Undefined if no loop can be cut. `depth` is a power of two. */
export function interchange(ir: KernelIR, wanted: number): [KernelIR, Interchange] | undefined {
  // Every item of a panel would need one of its own.
  if (contains(ir.body, (each) => "array" in each && each.array.space === "private")) return undefined;
  const path = findPath(ir, walksDown(ir));
  if (path.length === 0) return undefined;
  const b = new Builder(ir.nextId);
  const depth = Math.min(wanted, ...path.map((each) => (each.kind === "for" && each.sums?.block) || Infinity));
  const suspended: LocalArray = { id: b.id(), name: "suspended", space: "team", element: "u32", length: 1 };
  const stage = b.input(STAGE, "u32");
  const zero = constant("u32", 0);

  /** Gives the number of the stage after the loop's last. There is a stage even for no trips. */
  function emitLoop(original: For, start: Value, end: number): Value {
    const { sums, reductions: _, ...loop } = original;
    const carried = carriedBy(loop, ir.body);
    const blocked = carried.filter(({ id }) => sums?.variables.some((each) => each.id === id));
    const totals = blocked.map(() => b.variable("f32"));
    const aside = new Aside(b, [...carried, ...totals], "private", 1);
    const trips = tripsOf(b, loop);
    const [own, last] = [
      b.op("sub", stage, start),
      b.op("shr", b.op("sub", b.op("max", trips, 1), 1), Math.log2(depth)),
    ];
    const isResumed = b.op("ne", own, 0);
    b.if(isResumed, () => aside.restore(carried, zero));
    b.if(b.op("le", own, last), () => {
      const [isLast, next] = [b.op("eq", own, last), b.op("mul", b.op("add", own, 1), depth)];
      const to = b.select(isLast, loop.args[1], inductionAt(b, loop, next));
      b.emit({ ...loop, args: [inductionAt(b, loop, b.op("mul", own, depth)), to, loop.args[2]], maxTrips: depth });
      // Blocked summation, as `blockSums` does it: a block is a whole number of stages.
      const endBlock = (): void => {
        for (const total of totals) b.set(total, NEGATIVE_ZERO);
        b.if(b.op("le", sums!.block / depth, own), () => aside.restore(totals, zero));
        for (const [at, sum] of blocked.entries()) {
          const both = b.op("add", b.get(totals[at]!), b.get(sum));
          b.set(totals[at]!, both);
          b.set(sum, b.select(isLast, both, NEGATIVE_ZERO));
        }
        aside.save(totals, zero);
      };
      if (blocked.length > 0) b.if(b.op("or", isLast, b.op("eq", b.op("and", next, sums!.block - 1), 0)), endBlock);
      aside.save(carried, zero);
      b.store(suspended, zero, constant("u32", 1));
      b.exit(end);
    });
    return b.op("add", b.op("add", start, last), 1);
  }

  b.block((end) =>
    emitAlong(b, path, ir.body, {
      emitLoop: (loop, start) => emitLoop(loop, start, end),
      leaveUnlessDue: (start) => b.if(b.op("ne", stage, start), () => b.exit(end)),
    }),
  );
  return [
    { ...ir, body: b.list, arrays: arraysIn(b.list), nextId: b.nextId },
    { depth, suspended },
  ];
}

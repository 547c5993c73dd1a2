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
import { writes } from "../../ir/effects.ts";
import { constant } from "../../ir/fold.ts";
import { isWord } from "../../ir/scalar-types.ts";
import type { Body, Input, KernelIR, LocalArray, Statement, StatementOf, Value } from "../../ir/types.ts";
import { arraysIn, bodiesOf, contains, escapesFrom, isLoop, mapBodies, memoryOf, walk } from "../../ir/walk.ts";
import { inductionAt, tripsOf } from "../../passes/unroll.ts";
import { Aside, carriedBy } from "./aside.ts";

type For = StatementOf<"for">;

export interface Interchange {
  /** The trips in a stage. */
  readonly depth: number;
  /** A work item that needs another stage sets its one element. */
  readonly suspended: LocalArray;
}

/** The number of the stage, from 0. */
export const STAGE = { what: "stage", axis: 0 } as unknown as Input;

const NEGATIVE_ZERO = constant("f32", -0);

/**
 * The loops to cut into stages, and the branches that lead to them. What comes before such a loop is run again in each
 * stage, so it must have no effect, and load the same each time.
 */
function findPath(ir: KernelIR): Statement[] {
  const [sliceOf, affine] = [slicer(ir.body), new Affine(ir)];
  const isUniform = (values: readonly Value[]): boolean => sliceOf(values)?.axes.size === 0;
  const [path, reloaded, written] = [[] as Statement[], new Set<string>(), new Set<string>()];
  let itemsPart = false;

  const walksDown = ({ args, results: [induction], body }: For): boolean =>
    isWord(induction.type) &&
    args[2].kind === "constant" &&
    isUniform(args) &&
    escapesFrom(body).size === 0 &&
    contains(body, (each) => "array" in each && atomsOf(affine.of(each.args[0]!)).includes(induction.id));

  function visit(list: Body): void {
    for (const statement of list) {
      if (statement.kind === "for" && walksDown(statement)) {
        walk(statement.body, (each) => "array" in each && writes(each) && written.add(memoryOf(each.array)));
        // An item that takes another way is finished early, and has stored its results while others go on.
        if ([...reloaded].some((memory) => itemsPart || written.has(memory))) return;
        path.push(statement);
      } else if (statement.kind === "if" && contains([statement], isLoop)) {
        const before = path.length;
        itemsPart ||= !isUniform(statement.args);
        visit(contains(statement.yes, isLoop) ? statement.yes : statement.no);
        if (path.length > before) path.push(statement);
        return;
      } else {
        if (contains([statement], (each) => writes(each) || isLoop(each)) || escapesFrom([statement]).size > 0) return;
        walk([statement], (each) => {
          if (each.kind === "load" && each.array.space === "global" && !each.array.readOnly)
            reloaded.add(memoryOf(each.array));
        });
      }
    }
  }

  visit(ir.body);
  return path;
}

/** Undefined if no loop can be cut. `depth` is a power of two. */
export function interchange(ir: KernelIR, wanted: number): [KernelIR, Interchange] | undefined {
  // Every item of a panel would need one of its own.
  if (contains(ir.body, (each) => "array" in each && each.array.space === "private")) return undefined;
  const path = findPath(ir);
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

  function emitList(list: Body, first: Value, end: number): void {
    let start = first;
    for (const statement of list) {
      b.at = statement.at;
      if (!path.includes(statement)) {
        b.emit(statement);
      } else if (statement.kind === "for") {
        start = emitLoop(statement, start, end);
      } else {
        const way = bodiesOf(statement).find((side) => contains(side, isLoop));
        const emitSide = (side: Body): void => {
          if (side === way) emitList(side, start, end);
          else b.emitAll([...b.collect(() => b.if(b.op("ne", stage, start), () => b.exit(end))), ...side]);
        };
        b.emit(mapBodies(statement, (side) => b.collect(() => emitSide(side))));
      }
    }
  }

  b.block((end) => emitList(ir.body, zero, end));
  return [
    { ...ir, body: b.list, arrays: arraysIn(b.list), nextId: b.nextId },
    { depth, suspended },
  ];
}

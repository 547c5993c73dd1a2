/**
 * A work item that is suspended in its loops starts from the top in each stage, and skips the loops that it has finished. So
 * what comes before such a loop must have no effect, and load the same each time.
 */
import type { Builder } from "../../ir/builder.ts";
import { writes } from "../../ir/effects.ts";
import { constant } from "../../ir/fold.ts";
import type { Body, Input, KernelIR, Statement, StatementOf, Value } from "../../ir/types.ts";
import { bodiesOf, contains, escapesFrom, isLoop, mapBodies, memoryOf, walk } from "../../ir/walk.ts";

type For = StatementOf<"for">;

/** The number of the stage, from 0. */
export const STAGE = { what: "stage", axis: 0 } as unknown as Input;

/** The first loops, as far as they are wanted and may be cut into stages, and the branches that lead to them. */
export function findPath({ body }: KernelIR, isWanted: (loop: For) => boolean): Statement[] {
  const [path, reloaded, written] = [[] as Statement[], new Set<string>(), new Set<string>()];

  function visit(list: Body, isBranch: boolean): void {
    for (const statement of list) {
      if (statement.kind === "for" && isWanted(statement)) {
        walk(statement.body, (each) => "array" in each && writes(each) && written.add(memoryOf(each.array)));
        // An item that takes the other side is finished early, and has stored its results while later stages run.
        if ([...reloaded].some((memory) => isBranch || written.has(memory))) return;
        path.push(statement);
      } else if (statement.kind === "if" && contains([statement], isLoop)) {
        const before = path.length;
        visit(wayThrough(statement), true);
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

  visit(body, false);
  return path;
}

function wayThrough(branch: Statement): Body {
  return bodiesOf(branch).find((side) => contains(side, isLoop))!;
}

/** A `start` is the number of the first stage after the loops that the work item has passed, as a `u32`. */
export interface Staging {
  /** Gives the next start. */
  emitLoop(loop: For, start: Value): Value;
  /** For a side of a branch that leaves the path, which must run in one stage only. */
  leaveUnlessDue(start: Value): void;
  /** What is emitted in place of statements that are not on the path. */
  adapt?(list: Body): Body;
}

export function emitAlong(
  b: Builder,
  path: Body,
  list: Body,
  staging: Staging,
  first: Value = constant("u32", 0),
): void {
  const { emitLoop, leaveUnlessDue, adapt = (same) => same } = staging;
  let start = first;
  for (const statement of list) {
    b.at = statement.at;
    if (!path.includes(statement)) {
      b.emitAll(adapt([statement]));
    } else if (statement.kind === "for") {
      start = emitLoop(statement, start);
    } else {
      const emitSide = (side: Body): void => {
        if (side !== wayThrough(statement)) leaveUnlessDue(start);
        emitAlong(b, path, side, staging, start);
      };
      b.emit(mapBodies(statement, (side) => b.collect(() => emitSide(side))));
    }
  }
}

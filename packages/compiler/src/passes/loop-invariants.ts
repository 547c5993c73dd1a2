import { isPure } from "../ir/effects.ts";
import type { Body, KernelIR, Statement } from "../ir/types.ts";
import { definitionsIn, isLoop, leaves, mapBodies, rewrite } from "../ir/walk.ts";

/**
 * Loop-invariant code motion: moves out of each loop the arithmetic that does not change in it. No operator traps, so that is
 * always safe; it is done only for what a trip usually runs, which leaves out both sides of an `if` that rejoin.
 */
export function hoistLoopInvariants(ir: KernelIR): KernelIR {
  function hoist(loop: Statement): Body {
    if (!isLoop(loop)) return [loop];
    const inside = definitionsIn([loop]);
    const hoisted: Statement[] = [];
    const strip = (body: Body): Body =>
      body.flatMap((statement): Body => {
        if (statement.kind === "block") return [mapBodies(statement, strip)];
        if (statement.kind === "if" && leaves(statement.yes) !== leaves(statement.no)) {
          return [mapBodies(statement, (side) => (leaves(side) ? side : strip(side)))];
        }
        if (!isPure(statement) || statement.args.some((arg) => arg.kind === "temp" && inside.has(arg.id)))
          return [statement];
        inside.delete(statement.results[0]!.id);
        hoisted.push(statement);
        return [];
      });
    const stripped = mapBodies(loop, strip);
    return [...hoisted, stripped];
  }
  return { ...ir, body: rewrite(ir.body, hoist) };
}

import type { Body, KernelIR, Statement } from "../ir/types.ts";
import { leaves, mapBodies, rewrite, walk } from "../ir/walk.ts";

/**
 * Moves out of each loop the arithmetic that does not change in it. No operator traps, so that is always safe; it is
 * done only for what a round usually runs, which leaves out both sides of an `if` that rejoin.
 */
export function hoistFromLoops(ir: KernelIR): KernelIR {
  function hoist(loop: Statement): Body {
    if (loop.kind !== "loop") return [loop];
    const inside = new Set<number>();
    walk(loop.body, (statement) => {
      for (const result of statement.results) inside.add(result.id);
    });
    const hoisted: Statement[] = [];
    const strip = (body: Body): Body =>
      body.flatMap((statement): Body => {
        if (statement.kind === "block") return [mapBodies(statement, strip)];
        if (statement.kind === "if" && leaves(statement.yes) !== leaves(statement.no)) {
          return [mapBodies(statement, (side) => (leaves(side) ? side : strip(side)))];
        }
        const pure = statement.kind === "compute" || statement.kind === "math" || statement.kind === "input";
        if (!pure || statement.args.some((arg) => arg.kind === "temp" && inside.has(arg.id))) return [statement];
        inside.delete(statement.results[0].id);
        hoisted.push(statement);
        return [];
      });
    const stripped = mapBodies(loop, strip);
    return [...hoisted, stripped];
  }
  return { ...ir, body: rewrite(ir.body, hoist) };
}

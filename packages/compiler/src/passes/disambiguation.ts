/**
 * Run-time disambiguation. In `x = a[p]; y = a[q]; a[p] = x - 1; a[q] = y + 1`, the first store may reach the element of the
 * second update, between its load and its store. If it does it is dead, so it is made only where the indices differ. The
 * load can then sink past it, which leaves two ordinary updates.
 */
import { Affine, constantOf } from "../analysis/affine.ts";
import { Builder } from "../ir/builder.ts";
import { isPure } from "../ir/effects.ts";
import { sameValue } from "../ir/fold.ts";
import type { Body, KernelIR, Statement, StatementOf, Value } from "../ir/types.ts";
import { contains, isCheck, mapBodies, mayOverlap } from "../ir/walk.ts";
import { MultiMap } from "../multimap.ts";

type Store = StatementOf<"store">;

/** The most statements from the load to the store. */
const MAX_DISTANCE = 64;

/** The load with the arithmetic on it, and the stores that it would pass, if `before` ends in such an update. */
function crossingOf(store: Store, before: Body, affine: Affine): { sunk: Body; crossed: Store[] } | undefined {
  const [{ array }, [index, value]] = [store, store.args];
  const at = before.findLastIndex(
    (each) => each.kind === "load" && each.array.id === array.id && sameValue(each.args[0], index),
  );
  if (at < 0 || array.space === "private") return undefined;
  const [sunk, crossed]: [Statement[], Store[]] = [[before[at]!], []];
  const isSunk = (arg: Value): boolean => sunk.some(({ results }) => sameValue(results[0]!, arg));
  for (const each of before.slice(at + 1)) {
    const depends = contains([each], ({ args }) => args.some(isSunk));
    if (isPure(each) && depends) sunk.push(each);
    if (isPure(each)) continue;
    if (depends || !(["load", "store", "bounds"].includes(each.kind) || isCheck(each))) return undefined;
    if (!("array" in each) || !mayOverlap(each.array, array)) continue;
    if (each.kind !== "store" ? crossed.length > 0 : each.array.id !== array.id) return undefined;
    if (each.kind === "store" && !constantOf(affine.add(affine.of(each.args[0]), affine.of(index), -1)))
      crossed.push(each);
  }
  return crossed.length > 0 && isSunk(value!) ? { sunk, crossed } : undefined;
}

/** It takes wide IR. */
export function disambiguateUpdates(ir: KernelIR): KernelIR {
  const [b, affine] = [new Builder(ir.nextId), new Affine(ir, "exact")];

  function visit(body: Body): Body {
    const list = body.map((each) => mapBodies(each, visit));
    const [destinations, overwriters] = [new Map<Statement, Statement>(), new MultiMap<Statement, Store>()];
    for (const [at, store] of list.entries()) {
      if (store.kind !== "store") continue;
      const { sunk = [], crossed = [] } =
        crossingOf(store, list.slice(Math.max(0, at - MAX_DISTANCE), at), affine) ?? {};
      for (const each of sunk) destinations.set(each, store);
      for (const each of crossed) overwriters.add(each, store);
    }
    const waiting = new MultiMap<Statement, Statement>();
    return list.flatMap((each): Body => {
      if (destinations.has(each)) {
        waiting.add(destinations.get(each)!, each);
        return [];
      }
      const arrived = waiting.all(each);
      if (!overwriters.has(each)) return [...arrived, each];
      return b.collect(() => {
        b.emitAll(arrived);
        const indices = [each, ...overwriters.all(each)].map(({ args }) => b.convert(args[0]!, "i64"));
        const differences = indices.slice(1).map((other) => b.op("ne", indices[0]!, other));
        b.if(
          differences.reduce((all, next) => b.op("and", all, next)),
          () => b.emit(each),
        );
      });
    });
  }

  return { ...ir, body: visit(ir.body), nextId: b.nextId };
}

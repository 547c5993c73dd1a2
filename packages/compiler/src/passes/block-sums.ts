/**
 * Blocked summation: strip-mines each loop that has `sums`, so that no f32 sum adds more than a block of terms one after
 * another. The first block is the plain loop, so a short loop gives the same bits whether or not it is known to be short.
 */
import { differingIn, Uniformity } from "../analysis/uniformity.ts";
import { variablesSetIn } from "../analysis/variables.ts";
import { SCALAR } from "../costs.ts";
import { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import { constant, sameValue } from "../ir/fold.ts";
import { isWord } from "../ir/scalar-types.ts";
import type { KernelIR, StatementOf, Value, Variable } from "../ir/types.ts";
import { contains, rewrite, sizeOf } from "../ir/walk.ts";
import { inductionAt, tripsOf } from "./unroll.ts";

type For = StatementOf<"for">;

function emitBlocked(b: Builder, loop: For, variables: readonly Variable[], block: number): void {
  const zero = constant("f32", -0);
  const totals = variables.map(() => b.variable("f32"));
  // The fence keeps a later compiler from merging the blocks again.
  const sumOf = (at: number): Value => b.op("add", b.get(totals[at]!), b.op("fence", b.get(variables[at]!)));
  for (const total of totals) b.set(total, zero);
  const trips = tripsOf(b, loop);
  const blocks = b.op("add", b.op("shr", trips, Math.log2(block)), b.op("min", b.op("and", trips, block - 1), 1));
  b.for(
    [0, blocks],
    (number) => {
      const done = b.op("mul", number, block);
      const isLast = b.op("le", b.op("sub", trips, done), block);
      const end = b.select(isLast, loop.args[1], inductionAt(b, loop, b.op("add", done, block)));
      b.emit({ ...loop, args: [inductionAt(b, loop, done), end, loop.args[2]] });
      for (const [at, variable] of variables.entries()) {
        b.set(totals[at]!, sumOf(at));
        b.set(variable, zero);
      }
    },
    { strips: true },
  );
  for (const [at, variable] of variables.entries()) b.set(variable, sumOf(at));
}

/** The same for a loop that goes up by one, in a form whose first block costs little more than a test after it. */
function emitBottomTested(b: Builder, loop: For, variables: readonly Variable[], block: number): void {
  const [[start, end, step], zero] = [loop.args, constant("f32", -0)];
  const [next, totals] = [b.variable(start.type), variables.map(() => b.variable("f32"))];
  const sumOf = (at: number): Value => b.op("add", b.get(totals[at]!), b.get(variables[at]!));
  for (const total of totals) b.set(total, zero);
  b.set(next, b.op("min", start, end));
  const emitBlock = (_: Value, label: number): void => {
    const from = b.get(next);
    const trips = b.op("min", b.convert(b.op("sub", end, from), "u32"), block);
    const to = b.op("add", from, b.convert(trips, from.type));
    b.emit({ ...loop, args: [from, to, step], maxTrips: block });
    b.if(b.op("eq", to, end), () => b.exit(label));
    for (const [at, variable] of variables.entries()) {
      b.set(totals[at]!, sumOf(at));
      b.set(variable, zero);
    }
    b.set(next, to);
  };
  b.for([0, 2 ** 32 / block], emitBlock, { strips: true });
  for (const [at, variable] of variables.entries()) b.set(variable, sumOf(at));
}

/**
 * Splits each long f32 sum into blocks, as every device must. It leaves no loop marked. A `jit` allocates registers badly
 * around two versions of a loop, and never reassociates, so it gets one, with no fence.
 */
export function blockSums(ir: KernelIR, jit = false): KernelIR {
  if (!contains(ir.body, (each) => "sums" in each || "reductions" in each)) return ir;
  const b = new Builder(ir.nextId);
  let amongItems: Uniformity | undefined;
  const body = rewrite(ir.body, (marked) => {
    if (marked.kind !== "for") return [marked];
    const { sums, reductions: _, ...loop } = marked;
    const live = sums && variablesSetIn(loop.body);
    const variables = sums?.variables.filter(({ id }) => live!.has(id)) ?? [];
    if (!sums || variables.length === 0) return [loop];
    amongItems ??= new Uniformity(
      ir.body,
      differingIn((input) => input.what === "index" || input.what === "thread"),
    );
    // Loop versioning: rows of their own lengths are mostly short, and would feel the loop over blocks.
    const isVersioned = amongItems.diverges(marked) && sizeOf(loop.body) <= SCALAR.maxVersioned;
    return b.collect(() => {
      b.at = loop.at;
      const blocked = (): void => emitBlocked(b, loop, variables, sums.block);
      const isUnit = isWord(loop.results[0].type) && sameValue(loop.args[2], constant(loop.args[2].type, 1));
      if (isVersioned && jit && isUnit) emitBottomTested(b, loop, variables, sums.block);
      else if (isVersioned)
        b.if(b.op("lt", sums.block, tripsOf(b, loop)), blocked, () => new Cloner(b).statement(loop));
      else blocked();
    });
  });
  return { ...ir, body, nextId: b.nextId };
}

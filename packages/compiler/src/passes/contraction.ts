/**
 * Floating-point contraction: joins a real product with the one sum that uses it. Doing it here, and forbidding it to the
 * targets' own compilers, gives every target that fuses the same answer, and leaves the `Math` library as it was written.
 * It changes last bits, so it comes before range analysis, whose decisions depend on earlier launches.
 */

import { valueClasses } from "../analysis/value-classes.ts";
import { Builder } from "../ir/builder.ts";
import { isPure } from "../ir/effects.ts";
import type { Body, KernelIR, Statement, StatementOf, Value } from "../ir/types.ts";
import { isLoop, mapArgs, rewrite, walk, walkInLoops } from "../ir/walk.ts";
import { removeDeadWideCode } from "./dead-code.ts";

type Compute = StatementOf<"compute">;

function isSum(statement: Statement): statement is Compute {
  return statement.kind === "compute" && (statement.op === "add" || statement.op === "sub");
}

/** For each sum, the products that it could take in, the second first: those with no other use that are not loop-invariant. */
function candidatesIn(body: Body, users: ReadonlyMap<number, readonly Statement[]>): Map<Statement, Compute[]> {
  const candidates = new Map<Statement, Compute[]>();
  const products = new Map<number, Compute>();
  /** For each temp, how many loops will be around it once it is hoisted. */
  const depths = new Map<number, number>();
  const depthOf = (value: Value): number => (value.kind === "temp" ? depths.get(value.id)! : 0);
  walkInLoops(body, (statement, depth) => {
    const own = isPure(statement) ? Math.max(0, ...statement.args.map(depthOf)) : depth + Number(isLoop(statement));
    for (const { id } of statement.results) depths.set(id, own);
    if (statement.kind === "compute" && users.get(statement.results[0].id)?.length === 1)
      products.set(statement.results[0].id, statement);
    if (!isSum(statement)) return;
    const taken = statement.args.flatMap(
      (arg) => (arg.kind === "temp" && depthOf(arg) === own && products.get(arg.id)) || [],
    );
    if (taken.length > 0) candidates.set(statement, taken.reverse());
  });
  return candidates;
}

export function contract(ir: KernelIR, checked: boolean): KernelIR {
  const products: Compute[] = [];
  /** By the id of each product. */
  const users = new Map<number, Statement[]>();
  walk(ir.body, (statement) => {
    for (const arg of statement.args) if (arg.kind === "temp") users.get(arg.id)?.push(statement);
    if (statement.kind !== "compute" || statement.op !== "mul" || statement.results[0].type !== ir.real) return;
    products.push(statement);
    users.set(statement.results[0].id, []);
  });
  if (ir.arithmetic === "strict" || ![...users.values()].some((each) => each.some(isSum))) return ir;
  const candidates = candidatesIn(ir.body, users);

  // A fused product differs from its rounded twin, so their difference would not be 0: a class is fused whole, or not
  // at all. A sum of two products must round one of them.
  const valueClass = valueClasses(ir.body);
  const classOf = (product: Compute): string => valueClass(product.results[0]);
  const offered = new Set([...candidates.values()].flat());
  const rounded = new Set(products.filter((product) => !offered.has(product)).map(classOf));
  for (const [second, first] of candidates.values())
    if (first && !rounded.has(classOf(second!))) rounded.add(classOf(first));

  // A WebGPU driver contracts by itself. It is fenced off where a product is compared, stored or cancels its twin.
  const isTwinOf = (product: Compute) => (arg: Value) => valueClass(arg) === classOf(product);
  const isExposed = (product: Compute): boolean =>
    users
      .get(product.results[0].id)!
      .some((user) => !isSum(user) || (user.op === "sub" && user.args.every(isTwinOf(product))));
  const exposed = new Set(products.filter(isExposed).map(classOf));

  const b = new Builder(ir.nextId);
  function fuse(sum: Compute, { args: factors, results: [product] }: Compute): Statement {
    const [left, right] = sum.args as [Value, Value];
    const signed = (value: Value): Value => (sum.op === "sub" ? b.op("neg", value) : value);
    if (right.kind !== "temp" || right.id !== product.id)
      return { ...sum, op: "mulAdd", args: [...factors, signed(right)] };
    const [x, y] = factors[1]!.kind === "constant" ? factors.toReversed() : factors;
    return { ...sum, op: "mulAdd", args: [signed(x!), y!, left] };
  }
  const fenced = (arg: Value): Value =>
    arg.kind === "temp" && users.has(arg.id) && exposed.has(valueClass(arg)) ? b.op("fence", arg) : arg;

  const body = rewrite(ir.body, (statement) => {
    if (!isSum(statement)) return [statement];
    const product = candidates.get(statement)?.find((each) => !rounded.has(classOf(each)));
    return b.collect(() => {
      b.at = statement.at;
      const guarded = mapArgs(statement, fenced) as Compute;
      b.emit(product ? fuse(guarded, product) : guarded);
    });
  });
  return { ...ir, body: removeDeadWideCode(body, checked), nextId: b.nextId };
}

/**
 * Floating-point contraction: joins a real product with the one sum that uses it. Doing it here, and forbidding it to the
 * targets' own compilers, gives every target that fuses the same answer, and leaves the `Math` library as it was written.
 */

import { valueClasses } from "../analysis/value-classes.ts";
import { Builder } from "../ir/builder.ts";
import type { Body, KernelIR, Statement, Value } from "../ir/types.ts";
import { bodiesOf, mapArgs, rewrite, walk } from "../ir/walk.ts";
import { removeDeadCode } from "./dead-code.ts";

type Compute = Statement & { kind: "compute" };

function isSum(statement: Statement): statement is Compute {
  return statement.kind === "compute" && (statement.op === "add" || statement.op === "sub");
}

/** For each sum, the products that it could take in: those of its own list that nothing else uses, the second first. */
function candidatesIn(
  body: Body,
  users: ReadonlyMap<number, readonly Statement[]>,
  into: Map<Statement, Compute[]>,
): void {
  const products = new Map<number, Compute>();
  for (const statement of body) {
    for (const inner of bodiesOf(statement)) candidatesIn(inner, users, into);
    if (statement.kind === "compute" && users.get(statement.results[0].id)?.length === 1)
      products.set(statement.results[0].id, statement);
    const own = isSum(statement)
      ? statement.args.flatMap((arg) => (arg.kind === "temp" && products.get(arg.id)) || [])
      : [];
    if (own.length > 0) into.set(statement, own.reverse());
  }
}

export function contract(ir: KernelIR): KernelIR {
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
  const candidates = new Map<Statement, Compute[]>();
  candidatesIn(ir.body, users, candidates);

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
  return { ...ir, body: removeDeadCode(body), nextId: b.nextId };
}

import { Builder } from "../ir/builder.ts";
import { isReal } from "../ir/operators.ts";
import type { Body, KernelIR, Statement, Value } from "../ir/types.ts";
import { mapBodies, walk } from "../ir/walk.ts";
import { removeDeadCode } from "./dead-code.ts";

/**
 * Joins a real product with the one sum that uses it. Doing it here, and forbidding it to the targets' own compilers,
 * gives every target that fuses the same answer, and leaves the `Math` library's rounding as it was written.
 */
export function fuse(ir: KernelIR): KernelIR {
  const builder = new Builder(ir.nextId);
  const uses = new Map<number, number>();
  walk(ir.body, ({ args }) => {
    for (const arg of args) if (arg.kind === "temp") uses.set(arg.id, (uses.get(arg.id) ?? 0) + 1);
  });

  function fused(statement: Statement, products: ReadonlyMap<number, readonly Value[]>): Statement | undefined {
    if (statement.kind !== "compute" || (statement.op !== "add" && statement.op !== "sub")) return undefined;
    const [left, right] = statement.args as [Value, Value];
    const [first, second] = [left, right].map((value) => (value.kind === "temp" ? products.get(value.id) : undefined));
    const signed = (value: Value): Value => (statement.op === "sub" ? builder.op("neg", value) : value);
    if (second) {
      const [a, b] = second[1]!.kind === "constant" ? second.toReversed() : second;
      return { ...statement, op: "mulAdd", args: [signed(a!), b!, left] };
    }
    return first && { ...statement, op: "mulAdd", args: [...first, signed(right)] };
  }

  function visit(body: Body): Body {
    const products = new Map<number, readonly Value[]>();
    return builder.collect(() => {
      for (const statement of body) {
        const [result] = statement.results;
        if (
          statement.kind === "compute" &&
          statement.op === "mul" &&
          isReal(result!.type) &&
          uses.get(result!.id) === 1
        ) {
          products.set(result!.id, statement.args);
        }
        builder.emit(fused(statement, products) ?? mapBodies(statement, visit));
      }
    });
  }

  const body = removeDeadCode(visit(ir.body));
  return { ...ir, body, nextId: builder.nextId };
}

/** Scalar replacement of aggregates: a private array whose indices are all constants becomes one variable for each element. */
import { Builder } from "../ir/builder.ts";
import { keepsValues, typeOfElement } from "../ir/scalar-types.ts";
import type { Body, KernelIR, LocalArray, Variable } from "../ir/types.ts";
import { rewrite, walk } from "../ir/walk.ts";

/** Each of the `candidates` has every element written before it is read. */
export function replaceByScalars(ir: KernelIR, candidates: Iterable<LocalArray>): KernelIR {
  const arrays = new Map(Array.from(candidates, (array) => [array.id, array]));
  if (arrays.size === 0) return ir;
  walk(ir.body, (statement) => {
    if (!("array" in statement)) return;
    const [{ id, element }, [index]] = [statement.array, statement.args];
    const isFixed = index.kind === "constant" && index.value >= 0 && index.value < (arrays.get(id)?.length ?? 0);
    if (!isFixed || !keepsValues(element)) arrays.delete(id);
  });
  const b = new Builder(ir.nextId);
  const variables = new Map<string, Variable>();
  const body = rewrite(ir.body, (statement): Body => {
    if (!("array" in statement) || !arrays.has(statement.array.id) || statement.args[0].kind !== "constant")
      return [statement];
    const { array, args, results, at } = statement;
    const name = `${array.id} ${statement.args[0].value}`;
    const variable = variables.get(name) ?? b.variable(typeOfElement(array.element));
    variables.set(name, variable);
    if (statement.kind === "load") return [{ kind: "get", variable, args: [], results: [results[0]!], at }];
    return [{ kind: "set", variable, args: [args[1]!], results: [], at }];
  });
  return { ...ir, body, nextId: b.nextId };
}

/** Peephole optimisations that a C compiler makes for itself, and that a WebAssembly engine does not. */
import { definitionsIn, rewrite, walk } from "../../ir/tree.ts";
import {
  bytesOfElement,
  type LaneBody,
  type LaneKernel,
  type LaneStatement,
  type LaneStatementOf,
  type LaneValue,
} from "../ir/types.ts";

export function applyPeepholes(kernel: LaneKernel): LaneKernel {
  let { nextId } = kernel;
  const definitions = definitionsIn(kernel.body);
  /** The one statement that uses a temp; undefined if there are more. */
  const users = new Map<number, LaneStatement | undefined>();
  walk(kernel.body, (statement) => {
    for (const arg of statement.args)
      if (arg.kind === "temp") users.set(arg.id, users.has(arg.id) ? undefined : statement);
  });
  const absorbed = new Set<LaneStatement>();

  function operandsOf(value: LaneValue, op: "add" | "neg"): readonly LaneValue[] {
    const definition = value.kind === "temp" ? definitions.get(value.id) : undefined;
    return definition?.kind === "compute" && definition.op === op ? definition.args : [];
  }

  /** The constant part of an index goes into the address mode, where it takes no register. */
  function foldDisplacement<Access extends LaneStatementOf<"load" | "store">>(access: Access): Access {
    const [index, ...others] = access.args;
    const [base, constant] = operandsOf(index, "add");
    if (constant?.kind !== "constant" || index.lanes > 1 || others.length > Number(access.kind === "store"))
      return access;
    return { ...access, args: [base, ...others], displacement: constant.value };
  }

  /** A scalar that is loaded only to be splatted is loaded into every lane. */
  function foldSplat(load: LaneStatementOf<"load">): LaneStatement {
    const user = users.get(load.results[0].id);
    if (user?.kind !== "splat" || bytesOfElement(load.array.element) < 4) return load;
    absorbed.add(user);
    return { ...load, results: user.results, broadcasts: true };
  }

  /** Nothing is fused here, and a negation takes a constant from memory, so it becomes a subtraction. */
  function foldNegation(mulAdd: LaneStatementOf<"compute">): LaneBody {
    const [a, b, c] = mulAdd.args as [LaneValue, LaneValue, LaneValue];
    const [[factor], [term]] = [operandsOf(a, "neg"), operandsOf(c, "neg")];
    if (!factor && !term) return [mulAdd];
    const product = { ...mulAdd.results[0], id: nextId++ };
    return [
      { ...mulAdd, op: "mul", args: [term ? a : factor!, b], results: [product] },
      { ...mulAdd, op: "sub", args: term ? [product, term] : [c, product] },
    ];
  }

  const body = rewrite(kernel.body, (statement) => {
    if (statement.kind === "load") return [foldSplat(foldDisplacement(statement))];
    if (statement.kind === "store") return [foldDisplacement(statement)];
    if (statement.kind === "compute" && statement.op === "mulAdd") return foldNegation(statement);
    return absorbed.has(statement) ? [] : [statement];
  });
  return { ...kernel, body, nextId };
}

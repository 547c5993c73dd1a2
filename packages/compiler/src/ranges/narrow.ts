/** Integer narrowing and check elimination: gives whole numbers the machine types decided, and spells out the checks that stay. */
import type { WordType } from "@offload-ts/core/internal";
import { Builder } from "../ir/builder.ts";
import { toInt32, toOddF32 } from "../ir/conversions.ts";
import { constant } from "../ir/fold.ts";
import { isWord, machineType } from "../ir/scalar-types.ts";
import type { ArrayRef, Body, LoopMarks, Statement, StatementOf, Temp, Type, Value, Variable } from "../ir/types.ts";
import { mapBodies } from "../ir/walk.ts";
import type { KernelModule } from "../kernel-module.ts";
import { MAX_WHOLE } from "../limits.ts";
import { contribute, type Output, partsOf } from "../reductions.ts";
import { boundsSite, type Part, type Site, wordsOf } from "../sites.ts";
import type { Decision, Decisions } from "./decisions.ts";

const OVERFLOW =
  "a whole number passed 2^53, where JavaScript stops being exact. Use Math.imul and `| 0` for arithmetic that " +
  'should wrap at 32 bits, take a remainder sooner, or set `real: "f64"` to round as JavaScript does.';

/** `lengthType` holds the length. As an unsigned number, a negative index is beyond any length that fits an i32. */
function isOutside(b: Builder, index: Value, length: Value, lengthType: Type): Value {
  const oneTest = index.type !== "i64" && (lengthType === "i32" || (lengthType === "u32" && index.type === "u32"));
  return oneTest
    ? b.op("le", b.convert(length, "u32"), b.convert(index, "u32"))
    : b.op("or", b.op("lt", index, 0), b.op("le", b.convert(length, "i64"), b.convert(index, "i64")));
}

export function narrow(wide: KernelModule, { byStatement: decisions }: Decisions): KernelModule {
  const b = new Builder();
  const sites = [...wide.sites];
  const values = new Map<number, Value>();
  const variables = new Map<number, Variable>();
  const labels = new Map<number, number>();
  const arrays = new Map(
    wide.ir.arrays.map((array) => [
      array.id,
      { ...array, id: b.id(), element: array.element === "u64" ? "i64" : array.element },
    ]),
  );
  const contributions = [...decisions].filter(([{ kind }]) => kind === "contribute");
  const outputs = wide.outputs.map((output, at): Output => {
    const own = contributions.flatMap(([each, decision]) =>
      "reduction" in each && each.reduction === at ? [decision] : [],
    );
    const isSum = output.op === "add";
    const canOverflow = isSum ? own.some(({ check }) => check) : output.op === "mul" && output.type === "i64";
    return {
      ...output,
      canOverflow: canOverflow && wide.ir.real === "f32",
      split: isSum && own.some(({ split }) => split),
    };
  });

  const fault = (bad: Value, site: Site, words: () => Value[] = () => []): void =>
    b.if(bad, () => b.fault(sites.push(site) - 1, ...words()));

  function operand(value: Value, type: Type | undefined): Value {
    const narrowed = value.kind === "temp" ? values.get(value.id)! : constant(machineType(value.type), value.value);
    return value.type === "i64" && type ? b.convert(narrowed, type) : narrowed;
  }

  function checkOverflow(op: string, args: readonly Value[], result: Value): void {
    let bad = b.op("lt", MAX_WHOLE, b.op("abs", result));
    if (op === "mul") {
      // The product may have wrapped around 2^64, which a rough one shows.
      const rough = b.op("mul", ...args.map((arg) => b.convert(arg, "f32")));
      bad = b.op("or", bad, b.op("lt", 2 ** 60, b.op("abs", rough)));
    }
    fault(bad, { code: "OVERFLOW", parts: [OVERFLOW], at: b.at });
  }

  function compute(statement: StatementOf<"compute">, args: readonly Value[], { type, known, check }: Decision): Value {
    const { op } = statement;
    const [wideResult] = statement.results;
    const [first] = args as [Value];
    if (known !== undefined) return constant("bool", Number(known));
    if (op === "toInt32") return toInt32(b, first);
    if (op === "toOddF32") return toOddF32(b, first);
    if (wideResult.type !== "i64") return b.compute(op, machineType(wideResult.type), args);
    if (op === "convert" && isWord(first.type)) return first;
    // The only shift of a whole number takes its upper word.
    if (op === "shr" && type !== "i64") return type === "u32" ? constant("u32", 0) : b.op("shr", first, 31);
    const result = b.compute(op, type ?? "i64", args);
    if (check) checkOverflow(op, args, result);
    return result;
  }

  function checkedIndex(array: ArrayRef, index: Value, { check, length: lengthType }: Decision): Value {
    if (!check) return index;
    const length =
      array.space === "global"
        ? b.input({ what: "length", param: array.param }, lengthType!)
        : constant("i32", array.length);
    fault(isOutside(b, index, length, lengthType!), boundsSite(array, index.type, b.at), () => wordsOf(b, index));
    return index.type === "i64" ? b.convert(index, lengthType!) : index;
  }

  function checkBounds({ args: [, length], site }: StatementOf<"bounds">, index: Value, lengthType: Type): void {
    const own = wide.sites[site]!;
    const typed = (part: Part): Part =>
      typeof part === "object" && "value" in part ? { value: index.type as WordType } : part;
    const bad = isOutside(b, index, operand(length, lengthType), lengthType);
    fault(bad, { ...own, parts: own.parts.map(typed) }, () => wordsOf(b, index));
  }

  function variableFor({ id, type }: Variable, decision: Decision): Variable {
    if (!variables.has(id)) variables.set(id, b.variable(decision.type ?? machineType(type)));
    return variables.get(id)!;
  }

  function marksOf({ reductions, sums }: StatementOf<"for">, { check }: Decision): LoopMarks {
    const narrowed = (list: readonly Variable[]): Variable[] => list.flatMap(({ id }) => variables.get(id) ?? []);
    const own = reductions?.flatMap(({ variable, companions, ...rest }) =>
      narrowed([variable]).map((each) => ({
        ...rest,
        variable: each,
        ...(companions && { companions: narrowed(companions) }),
      })),
    );
    return {
      ...(own && { reductions: own }),
      ...(sums && check && { sums: { ...sums, variables: narrowed(sums.variables) } }),
    };
  }

  function copy(statement: Statement, args: readonly Value[]): Value | undefined {
    const results: readonly Temp[] = statement.results.map(({ type }) => b.temp(machineType(type)));
    b.emit({ ...statement, args, results } as Statement);
    return results[0];
  }

  /** Emits one statement, and gives its result. */
  function translate(statement: Statement, decision: Decision): Value | undefined {
    const args = decision.known === undefined ? statement.args.map((arg) => operand(arg, decision.type)) : [];
    const [first] = args as [Value];
    if ("array" in statement) {
      const array = arrays.get(statement.array.id)!;
      return copy({ ...statement, array }, args.with(0, checkedIndex(array, first, decision)));
    }
    switch (statement.kind) {
      case "compute":
        return compute(statement, args, decision);
      case "input": {
        const { input } = statement;
        if (input.what === "index" && input.axis >= wide.ir.rank) return constant("i32", 0);
        if (input.what === "thread" && wide.ir.threads![input.axis] === 1) return constant("i32", 0);
        return b.input(input, decision.type ?? machineType(statement.results[0].type));
      }
      case "get":
        return b.get(variableFor(statement.variable, decision));
      case "set":
        b.set(variableFor(statement.variable, decision), first);
        break;
      case "if":
        if (decision.known === undefined)
          copy(
            mapBodies(statement, (side) => b.collect(() => visit(side))),
            args,
          );
        else visit(decision.known ? statement.yes : statement.no);
        break;
      case "block":
      case "loop":
        b[statement.kind]((label) => {
          labels.set(statement.label, label);
          visit(statement.body);
        });
        break;
      case "for":
        b.for(args as [Value, Value, Value], (induction, label) => {
          values.set(statement.results[0].id, induction);
          labels.set(statement.label, label);
          visit(statement.body);
        });
        b.emit({ ...(b.list.pop() as typeof statement), ...marksOf(statement, decision) });
        break;
      case "bounds":
        if (decision.check) checkBounds(statement, first, decision.length!);
        break;
      case "exit":
        b.exit(labels.get(statement.label)!);
        break;
      case "collective":
      case "shuffle":
      case "field": {
        const [wideResult] = statement.results;
        const result = copy(
          { ...statement, results: [{ ...wideResult, type: decision.type ?? wideResult.type }] },
          args,
        )!;
        // A whole team's sum may reach -2^63, which has no opposite.
        if (decision.check) checkOverflow("add", args, b.op("max", result, -(2 ** 54)));
        return result;
      }
      case "contribute":
        contribute(b, outputs, statement.reduction, first);
        break;
      default:
        return copy(statement, args);
    }
    return undefined;
  }

  function visit(body: Body): void {
    for (const statement of body) {
      const decision = decisions.get(statement);
      if (!decision) return;
      b.at = statement.at;
      const result = translate(statement, decision);
      if (result) values.set(statement.results[0]!.id, result);
    }
  }

  visit(wide.ir.body);
  const ir = {
    ...wide.ir,
    arrays: [...arrays.values()],
    reductions: outputs.flatMap(partsOf),
    body: b.list,
    nextId: b.nextId,
  };
  return { ir, sites, outputs };
}

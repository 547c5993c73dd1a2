/**
 * Carries out a choice of precision. Each f64 value gets both an f32 and an f64 form, one converted from the other; each
 * use takes the form that it needs, and dead-code elimination drops the rest.
 */
import { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import type { Body, ConstantArray, RealType, Statement, Value, Variable } from "../ir/types.ts";
import { arraysIn, mapArgs, mapBodies } from "../ir/walk.ts";
import type { KernelModule } from "../kernel-module.ts";
import { realPower, wholePower } from "../math/strength.ts";
import { eliminateCommonSubexpressions } from "../passes/common-subexpressions.ts";
import { removeDeadWideCode } from "../passes/dead-code.ts";
import type { Precision } from "./choose.ts";

type Forms = Record<RealType, Value>;

export function demote(
  lowered: KernelModule,
  { wide, commuting, wideSinks }: Precision,
  checked: boolean,
): KernelModule {
  const b = new Builder(lowered.ir.nextId);
  const forms = new Map<number, Forms>();
  const wholes = new Map<number, Value>();
  const variables = new Map<number, Variable>();
  const tables = new Map<number, ConstantArray>();
  const wideOutputs = new Set([...wideSinks].map((sink) => sink.kind === "contribute" && sink.reduction));
  const typeOfOutput = (at: number): RealType => (wideOutputs.has(at) ? "f64" : "f32");

  const taking = (statement: Statement, type: RealType): Statement =>
    mapArgs(statement, (arg) => {
      if (arg.type !== "f64") return arg;
      return arg.kind === "temp" ? forms.get(arg.id)![type] : constant(type, arg.value);
    });

  function variableFor(variable: Variable): Variable {
    if (wide.has(variable.id)) return variable;
    if (!variables.has(variable.id)) variables.set(variable.id, b.variable("f32"));
    return variables.get(variable.id)!;
  }

  function roundedTable(table: ConstantArray): ConstantArray {
    if (!tables.has(table.id))
      tables.set(table.id, { ...table, id: b.id(), element: "f32", data: table.data.map(Math.fround) });
    return tables.get(table.id)!;
  }

  /** The whole number that an f64 was made from, if it was. */
  function wholeIn(value: Value): Value | undefined {
    if (value.kind === "temp") return wholes.get(value.id);
    return Number.isSafeInteger(value.value) ? constant("i64", value.value) : undefined;
  }

  /** The result of a statement that defines an f64, in that type if it has the choice. */
  function compute(original: Statement, type: RealType): Value {
    const statement = taking(original, type);
    const [x, y] = statement.args as [Value, Value];
    if (statement.kind === "get") return b.get(variableFor(statement.variable));
    if (statement.kind === "compute") return b.compute(statement.op, type, statement.args);
    if (statement.kind === "math" && statement.fn === "pow") {
      const whole = type === "f64" && wholeIn(original.args[1]!);
      return whole ? wholePower(b, x, whole) : realPower(b, x, y, type === "f32");
    }
    if (statement.kind === "math") return b.math(statement.fn, ...statement.args);
    if (statement.kind === "load" && statement.array.space === "constant" && type === "f32")
      return b.load(roundedTable(statement.array), x);
    b.emit(taking(original, "f64"));
    return original.results[0]!;
  }

  function typeOfSink(statement: Statement): RealType {
    if (statement.kind === "set") return variableFor(statement.variable).type as RealType;
    if (statement.kind === "contribute") return typeOfOutput(statement.reduction);
    if (statement.kind !== "compute" || statement.op === "bitcast") return "f64";
    const isRoundedAnyway = statement.op === "convert" && statement.results[0].type === "f32";
    return wideSinks.has(statement) && !isRoundedAnyway ? "f64" : "f32";
  }

  function visit(body: Body): Body {
    return b.collect(() => {
      for (const statement of body) {
        b.at = statement.at;
        const [result] = statement.results;
        if (result?.type === "f64") {
          const value = compute(statement, wide.has(result.id) ? "f64" : "f32");
          const f32 = commuting.has(result.id) ? compute(statement, "f32") : b.convert(value, "f32");
          const [source] = statement.args;
          if (statement.kind === "compute" && statement.op === "convert" && source!.type === "i64")
            wholes.set(result.id, source!);
          forms.set(result.id, { f32, f64: b.convert(value, "f64") });
        } else if (statement.args.some(({ type }) => type === "f64")) {
          const own = taking(statement, typeOfSink(statement));
          b.emit(own.kind === "set" ? { ...own, variable: variableFor(own.variable) } : own);
        } else {
          b.emit(mapBodies(statement, visit));
        }
      }
    });
  }

  const demoted = visit(lowered.ir.body);
  const shared = eliminateCommonSubexpressions({
    ...lowered.ir,
    body: removeDeadWideCode(demoted, checked),
    nextId: b.nextId,
  });
  const body = removeDeadWideCode(shared.body, checked);
  return {
    ir: { ...shared, body, arrays: arraysIn(body) },
    sites: lowered.sites,
    outputs: lowered.outputs.map((output, at) =>
      output.type === "f64" ? { ...output, type: typeOfOutput(at) } : output,
    ),
  };
}

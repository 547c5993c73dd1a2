/** The two arguments of a kernel's body. */
import { isBigIntType } from "@offload-ts/core/internal";
import { ARRAY_CLASSES, type Dim3, type ElementType, type Param } from "@offload-ts/core/plugin";
import { isReal } from "../ir/scalar-types.ts";
import type { AtomicOperator, GlobalArray, Input, Type } from "../ir/types.ts";
import { bigIntOfBits } from "./bigints.ts";
import { collectives } from "./collectives.ts";
import type { Context } from "./context.ts";
import { dispatch } from "./flow.ts";
import { atomic, constantLength, elementOf, newArray, rankOfData } from "./memory.ts";
import { whole } from "./numbers.ts";
import { frozenStruct } from "./objects.ts";
import { type Builtin, bool, known, real, UNDEFINED, unusable, type Val } from "./values.ts";

function parameter(cx: Context, { name, type, array: isArray }: Param, param: number): Val {
  if (isArray) {
    const element = elementOf(type);
    const array: GlobalArray = { id: cx.b.id(), name, element, space: "global", param, group: param, readOnly: false };
    return cx.register({
      kind: "memory",
      key: `parameter ${param}`,
      array,
      clamped: type === "u8c",
      rank: rankOfData(type),
    });
  }
  if (isBigIntType(type)) return bigIntOfBits(cx, cx.b.input({ what: "scalar", param }, "b64"), type);
  const value = cx.b.input({ what: "scalar", param }, type as Type);
  if (type === "bool") return bool(value);
  return isReal(value.type) ? real(cx.b.convert(value, cx.real)) : whole(cx, value);
}

export function argumentsObject(cx: Context, params: readonly Param[]): Val {
  const struct = frozenStruct(
    cx,
    Object.fromEntries(params.map((param, at) => [param.name, parameter(cx, param, at)])),
  );
  const names = params.map(({ name }) => name).join(", ");
  struct.advice = `the first argument has the kernel's parameters, which are { ${names} }, and the second is the work item`;
  return struct;
}

function atomicName(op: AtomicOperator): string {
  return `atomic${op[0]!.toUpperCase()}${op.slice(1)}`;
}

function atomicFunction(op: AtomicOperator): [string, Builtin] {
  const key = atomicName(op);
  const usage = op === "compareExchange" ? ["array", "index", "expected", "value"] : ["array", "index", "value"];
  const call = (cx: Context, args: readonly Val[]): Val => {
    if (args.length !== usage.length)
      cx.fail(`\`${key}\` takes (${usage.join(", ")}), but was given ${args.length} argument(s).`);
    return dispatch(cx, args[0]!, (array) => atomic(cx, op, array, args[1]!, args.slice(2).reverse()));
  };
  return [key, { kind: "builtin", key, call }];
}

function shared(cx: Context, [type, length]: readonly Val[]): Val {
  if (type?.kind !== "known" || !Object.hasOwn(ARRAY_CLASSES, String(type.value))) {
    cx.fail(
      `\`shared\` takes an element type (${Object.keys(ARRAY_CLASSES).join(", ")}) and a length, as in \`shared("f32", 256)\`.`,
    );
  }
  return newArray(cx, "team", type.value as ElementType, constantLength(cx, length));
}

function barrier(cx: Context): Val {
  cx.b.barrier();
  return UNDEFINED;
}

const AXES = [0, 1, 2] as const;
const ATOMICS: readonly AtomicOperator[] = ["add", "min", "max", "and", "or", "xor", "exchange", "compareExchange"];

const LOOP_NAMES = ["i", "j", "k"];
const TEAM_NAMES = ["team", "thread", "teams", "threads", "shared", "barrier", "teamReduce", "teamScan", "subgroup"];

/** How to get at a name that a body was given, but did not take from its arguments. */
export function whereGiven(name: string, params: readonly Param[]): string | undefined {
  if (params.some((param) => param.name === name))
    return `To use the parameter, take it from the first argument, as in \`({ ${name} }, item) =>\`.`;
  return [...LOOP_NAMES, ...TEAM_NAMES, ...ATOMICS.map(atomicName)].includes(name)
    ? `To use the work item's, take it from the second argument, as in \`(args, { ${name} }) =>\`.`
    : undefined;
}

export function workItem(cx: Context, threads: Dim3 | undefined): Val {
  const input = (what: Extract<Input, { axis: unknown }>["what"], axis: 0 | 1 | 2): Val =>
    whole(cx, cx.b.input({ what, axis }, "i64"));
  const named = (names: string, value: (axis: 0 | 1 | 2) => Val): Record<string, Val> =>
    Object.fromEntries(AXES.map((axis) => [names[axis], value(axis)]));
  const absent = (names: readonly string[], why: string): Record<string, Val> =>
    Object.fromEntries(names.map((name) => [name, unusable(`\`${name}\` ${why}`)]));
  const item = (own: Record<string, Val>, others: Record<string, Val>): Val => {
    const fields = { ...own, ...Object.fromEntries(ATOMICS.map(atomicFunction)) };
    const struct = frozenStruct(cx, { ...fields, ...others });
    struct.advice = `the work item has ${Object.keys(fields).join(", ")}`;
    return struct;
  };
  if (!threads) {
    const why = "belongs to team kernels. Give the kernel the option `threads`, as in `{ threads: [256] }`.";
    return item(
      named("ijk", (axis) => input("index", axis)),
      absent(TEAM_NAMES, why),
    );
  }
  const vector = (value: (axis: 0 | 1 | 2) => Val): Val => frozenStruct(cx, named("xyz", value));
  return item(
    {
      team: vector((axis) => input("team", axis)),
      thread: vector((axis) => input("thread", axis)),
      teams: vector((axis) => input("extent", axis)),
      threads: vector((axis) => known(threads[axis])),
      shared: { kind: "builtin", key: "shared", call: shared },
      barrier: { kind: "builtin", key: "barrier", call: barrier },
      ...collectives(cx, threads),
    },
    absent(LOOP_NAMES, "belongs to loop kernels. In a team kernel, use `team.x * threads.x + thread.x`."),
  );
}

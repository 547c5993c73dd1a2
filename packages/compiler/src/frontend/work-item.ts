/** The second argument of a kernel's body. */
import { ARRAY_CLASSES, type Dim3, type ElementType } from "@offload-ts/core/plugin";
import type { AtomicOperator, Input } from "../ir/types.ts";
import { collectives } from "./collectives.ts";
import type { Context } from "./context.ts";
import { dispatch } from "./flow.ts";
import { atomic, constantLength, newArray } from "./memory.ts";
import { whole } from "./numbers.ts";
import { frozenStruct } from "./objects.ts";
import { cellNamed } from "./references.ts";
import { type Builtin, known, UNDEFINED, unusable, type Val } from "./values.ts";

function atomicName(op: AtomicOperator): string {
  return `atomic${op[0]!.toUpperCase()}${op.slice(1)}`;
}

function atomicFunction(op: AtomicOperator): [string, Builtin] {
  const key = atomicName(op);
  const usage = op === "compareExchange" ? ["array", "index", "expected", "value"] : ["array", "index", "value"];
  const call = (cx: Context, args: readonly Val[]): Val => {
    if (args.length !== usage.length)
      cx.fail(`\`${key}\` takes (${usage.join(", ")}), but was given ${args.length} argument(s).`);
    const [index, operands] = [args[1]!, args.slice(2).reverse()];
    return dispatch(cx, args[0]!, (target) =>
      target.kind === "reference"
        ? dispatch(cx, index, (name) => atomic(cx, op, cellNamed(cx, target, name), known(0), operands))
        : atomic(cx, op, target, index, operands),
    );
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
export function whereGiven(name: string, params: readonly { readonly name: string }[]): string | undefined {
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

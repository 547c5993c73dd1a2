/** Objects that are replaced or chosen at run time, and values that may be missing. None is changed in place. */
import { condition, recent, wholeValue, wholeWithin } from "./expressions.ts";
import { freshName, type Scope } from "./scope.ts";
import { fixed, statement, type Tree } from "./tree.ts";

function record(scope: Scope): Tree {
  return fixed("{ a: $0, b: [$1, $2] }", ...[1, 1, 0].map((depth) => wholeWithin(scope, depth, 32)));
}

/** A record, or now and then something that stands for none. */
function maybeRecord(scope: Scope): Tree {
  const { choices } = scope.plan;
  const { records } = scope;
  const constants = (): Tree => {
    const number = (): number => choices.between(-9, 9) * choices.pick([1, 1, 1000, 2 ** 28]);
    const rows = Array.from({ length: choices.between(2, 9) }, () => `{ a: ${number()}, b: [${number()}, 7] }`);
    return fixed(`[${rows.join(", ")}][($0 >>> 0) % ${rows.length}]`, wholeValue(scope, 1));
  };
  const amended = (name: string): Tree => fixed(`(${name} && { ...${name}, a: $0 })`, wholeWithin(scope, 1, 32));
  return choices.weighted([
    [3, () => record(scope)],
    [2, () => fixed(`($0 ? $1 : ${choices.pick(["null", "undefined"])})`, condition(scope, 1), record(scope))],
    [1, () => fixed("[$0, $1][$2 & 1]", record(scope), record(scope), wholeValue(scope, 1))],
    [1, constants],
    [records.length > 0 && 1, () => fixed(choices.pick(records))],
    [records.length > 0 && 2, () => amended(choices.pick(records))],
  ]);
}

export function declareReplaceable(scope: Scope): Tree {
  const [initial, name] = [maybeRecord(scope), freshName(scope, "p")];
  const fields = [
    `(${name}?.a ?? -1)`,
    `(${name} ? ${name}.b[0] : 2)`,
    `(${name} == null ? 0 : ${name}.b[${name}.a & 1])`,
  ];
  scope.records.push(name);
  for (const field of fields) scope.variables.push({ name: field, kind: "whole", bits: 32, mutable: false });
  return statement(`let ${name} = $0;`, initial);
}

export function replaceRecord(scope: Scope): Tree {
  return statement(
    `${recent(scope, scope.records)} ${scope.plan.choices.pick(["=", "=", "??="])} $0;`,
    maybeRecord(scope),
  );
}

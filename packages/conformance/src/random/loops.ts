/** Loops. Each has a counter that nothing else changes. */
import { storeOutput } from "./effects.ts";
import { condition, load, recent, wholeValue } from "./expressions.ts";
import { type Focus, freshName, nested, type Scope, type Variable } from "./scope.ts";
import { exitArm, statements } from "./statements.ts";
import { block, fixed, statement, type Tree } from "./tree.ts";

function focusFor({ plan: { choices }, outputs, focus }: Scope): Focus | undefined {
  if (focus || outputs.length === 0 || choices.chance(0.55)) return focus;
  return { output: choices.pick(outputs), which: choices.between(0, 3) };
}

/** From 0 to 7, so that some loops make no round. */
function bound(scope: Scope): Tree {
  const { choices, regular } = scope.plan;
  if (choices.chance(regular ? 0.8 : 0.35))
    return fixed(choices.pick(["0", "1", "2", "3", "4", "5", "(w & 7)", "(w & 3)"]));
  return fixed("($0 & 7)", choices.chance(0.3) ? load(scope, "whole", 0) : wholeValue(scope, 1));
}

export function loop(outer: Scope): Tree {
  const scope = { ...outer, focus: focusFor(outer) };
  const { choices } = scope.plan;
  const [k, label] = [freshName(scope, "k"), freshName(scope, "loop")];
  const labelled = choices.chance(0.35);
  const prefix = labelled ? `${label}: ` : "";
  const jumps = [...scope.jumps, "break;", "continue;", ...(labelled ? [`break ${label};`, `continue ${label};`] : [])];
  const inside = (counter: Partial<Variable> = {}, indices: Scope["indices"] = []): Tree => {
    const round = nested(scope, { jumps, indices: [...scope.indices, ...indices] });
    round.variables.push({ name: k, kind: "whole", bits: 4, mutable: false, ...counter });
    const first = scope.focus && choices.chance(0.7) ? [storeOutput(round)] : [];
    return block([
      ...first,
      ...(first.length > 0 && choices.chance(0.4) ? [] : statements(round, choices.between(1, 4))),
    ]);
  };
  // The arm lies in this loop, where an outer loop's plain `continue` would skip the way out for ever.
  const wayOut = (): Tree =>
    exitArm({ ...scope, jumps: scope.jumps.filter((jump) => jump !== "continue;") }, () => fixed("break;"));
  const short = scope.arrays.filter(
    ({ role, name }) => role !== "input" && name !== "list" && !name.startsWith("common"),
  );
  const overArray = (): Tree => {
    const { name, kind, bits } = recent(scope, short);
    return statement(`${prefix}for (const ${k} of ${name}) $0`, inside({ kind, bits }));
  };
  const overIndices = (): Tree => {
    const { name: array } = recent(scope, short);
    const header = choices.pick([`0; ${k} < ${array}.length; ${k}++`, `${array}.length - 1; ${k} >= 0; ${k}--`]);
    return statement(`${prefix}for (let ${k} = ${header}) $0`, inside({}, [{ array, index: k }]));
  };
  const overWindow = (): Tree => {
    const [header, index] = choices.pick([
      [`0; ${k} ${choices.pick(["<", "<=", "!=="])} s`, `id + ${k}`],
      [`id; ${k} <= id + s`, k],
    ]);
    const indices = scope.arrays.filter(({ role }) => role === "input").map(({ name }) => ({ array: name, index }));
    return statement(`${prefix}for (let ${k} = ${header}; ${k}++) $0`, inside({ bits: 11 }, indices));
  };
  const stepped = (): Tree => {
    const header = choices.pick([
      `$0; ${k} >= -1; ${k} -= 2`,
      `$0; ${k} <= $1; ++${k}`,
      `$0; ${k} < 9; ${k} += $1 + 1`,
      `$0; ${k}-- > 0; `,
      `$0; ${k}++ < $1; `,
      `$0; ${k}; ${k} ${choices.pick([">>= 1", `&= ${k} - 1`])}`,
      `1; ${k} <= $0; ${k} *= 2`,
      `$0 - 3; ${k} * ${k} <= 5 * $1; ${k}++`,
      `0; ${k} ${choices.pick(["<", "<="])} ${choices.pick(["Math.sqrt(4 * $0)", "Math.ceil(Math.sqrt($0)) + 1"])}; ${k}++`,
      `2; ${k} < 9 && (5 * $0 + $1) % ${k} !== 0; ${k}++`,
    ]);
    return statement(`${prefix}for (let ${k} = ${header}) $2`, bound(scope), bound(scope), inside());
  };
  const counted = (spelling: string): Tree =>
    statement(`let ${k} = 0;\n${prefix}${spelling}`, condition(scope, 1), inside(), wayOut());
  const leftAtTop = (): Tree =>
    statement(`${prefix}for (let ${k} = 0; ; ${k}++) {\nif (${k} >= $0) $1\n$2\n}`, bound(scope), wayOut(), inside());
  return choices.weighted([
    [5, () => statement(`${prefix}for (let ${k} = 0; ${k} < $0; ${k}++) $1`, bound(scope), inside())],
    [3, stepped],
    [scope.focus ? 9 : 1.5, leftAtTop],
    [1.5, () => counted(`while ($0 && ${k}++ < 5) $1`)],
    [1.5, () => counted(`do $1 while (++${k} < 4 && $0);`)],
    [1, () => counted(`for (;;) {\nif (${k}++ > 3 || $0) $2\n$1\n}`)],
    [short.length > 0 && 2, overArray],
    [short.length > 0 && 2, overIndices],
    [scope.outputs.length > 0 && 2, overWindow],
  ]);
}

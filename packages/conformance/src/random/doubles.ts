/**
 * What is computed from whole numbers and literals, with quotients, powers, infinities and roundings mixed freely. Where
 * the rules promise JavaScript's own value, the oracle runs the same text as the device.
 */
import { condition, load, named, realValue, recent, wholeValue } from "./expressions.ts";
import { freshName, type Scope } from "./scope.ts";
import { fixed, statement, type Tree, tree, whole } from "./tree.ts";

const ROUNDINGS = ["floor", "ceil", "round", "trunc"];
const LITERALS = [
  "0.1",
  "0.5",
  "(-1.5)",
  "1e-9",
  "60",
  "3",
  "(2 ** 32)",
  "1e15",
  "1e30",
  "(-0)",
  "Infinity",
  "(-Infinity)",
];
/** f32 would turn these into 0, 1 or an infinity. Beside a real they make that f64 too, which the oracle does not follow. */
const EXTREMES = ["Number.MAX_VALUE", "Number.MIN_VALUE", "1e-310", "1e-50", "1e200", "(1 - Number.EPSILON)"];
const BINARY = [
  "($0 + $1)",
  "($0 - $1)",
  "($0 * $1)",
  "($0 / $1)",
  "($0 % $1)",
  "Math.min($0, $1)",
  "Math.max($0, $1)",
];
const UNARY = ["(-$0)", "Math.abs($0)", "($0 ** 2)", ...ROUNDINGS.map((name) => `Math.${name}($0)`)];

const double = (spelling: string, ...parts: Tree[]): Tree => tree("double", spelling, parts);

/** Only the kernel's body and its closures see the array `big`. */
export function hasDoubles({ plan, outputs }: Scope): boolean {
  return plan.usesDoubles && outputs.length > 0;
}

/** An element of any 32 bits: a whole number that may pass 2^24, whatever the compiler knows. */
function big({ plan: { choices } }: Scope, offset = `${choices.between(0, 7)}`): Tree {
  return fixed([`big[id + ${offset}]`, `o.load(big, id + ${offset})`]);
}

function rounded(scope: Scope, depth: number): Tree {
  const name = scope.plan.choices.pick(ROUNDINGS);
  return fixed([`Math.${name}($0)`, `o.decided(Math.${name}, $0)`], realValue(scope, depth));
}

/** The other operand of a double. */
function companion(scope: Scope, depth: number): Tree {
  const { choices, real } = scope.plan;
  return choices.weighted([
    [4, () => doubleValue(scope, depth)],
    [3, () => wholeValue(scope, depth)],
    [3, () => fixed(choices.pick(LITERALS))],
    [!real && 0.7, () => fixed(choices.pick(EXTREMES))],
    [1, () => fixed(choices.pick(["($0 / 7)", "($0 * 0.3)"]), wholeValue(scope, 0))],
    [real !== undefined && 1.5, () => rounded(scope, depth)],
  ]);
}

function doubleLeaf(scope: Scope): Tree {
  const { choices } = scope.plan;
  const variables = scope.variables.filter(({ kind }) => kind === "double");
  const operand = (): Tree => wholeValue(scope, 0);
  return choices.weighted([
    [variables.length > 0 && 6, () => named(recent(scope, variables))],
    [4, () => double(`($0 / $1 ${choices.pick(["/", "%", "+", "*"])} $2)`, big(scope), operand(), operand())],
    [2, () => double(`($0 ${choices.pick(["* 0.1", "+ 0.5", "* 2 ** -32", "- 1e17"])})`, big(scope))],
    [2, () => double(`(${choices.pick([2, 2, 10, 3, 0.5])} ** ($0 % ${choices.pick([34, 70, 1200])}))`, big(scope))],
    [1, () => double(`($0 & 1 ? $1 : ${choices.pick(["Infinity", "-Infinity"])})`, big(scope), big(scope))],
  ]);
}

/** A double in which some whole number may pass 2^24. */
export function doubleValue(scope: Scope, depth: number): Tree {
  const { choices } = scope.plan;
  if (depth <= 0 || choices.chance(0.15)) return doubleLeaf(scope);
  const own = (): Tree => doubleValue(scope, depth - 1);
  const operands = (): Tree[] => {
    const pair = [own(), companion(scope, depth - 1)];
    return choices.chance(0.6) ? pair : pair.reverse();
  };
  return choices.weighted([
    [10, () => double(choices.pick(BINARY), ...operands())],
    [4, () => double(choices.pick(UNARY), own())],
    [1, () => double("($0 ? $1 : $2)", condition(scope, depth - 1), own(), own())],
  ]);
}

/** A double of whole numbers of any size, with no fraction among its literals. It is exact once it is made an integer. */
function ofWholes(scope: Scope, depth: number): Tree {
  const { choices, real } = scope.plan;
  const leaf = (): Tree =>
    choices.weighted([
      [
        4,
        () => fixed("$0", load({ ...scope, arrays: scope.arrays.filter(({ role }) => role === "input") }, "whole", 0)),
      ],
      [2, () => fixed(choices.pick(["id", "n", "s", "(id & 7)"]))],
    ]);
  if (depth <= 0) {
    return choices.weighted([
      [
        5,
        () =>
          fixed(`($0 / ${choices.pick([2, 3, 10, 60, 256])} ${choices.pick(["/", "*", "+", "%"])} $1)`, leaf(), leaf()),
      ],
      [1, () => fixed(`(${choices.pick([2, 3, 10])} ** ($0 & ${choices.pick([3, 7, 31])}))`, leaf())],
      [real !== undefined && 2, () => rounded(scope, 1)],
    ]);
  }
  const own = ofWholes(scope, depth - 1);
  if (choices.chance(0.3)) return fixed(choices.pick(UNARY), own);
  return fixed(choices.pick(BINARY), own, choices.chance(0.4) ? ofWholes(scope, depth - 1) : leaf());
}

/** An integer that shows some of a double's bits. */
export function wholeOfDouble(scope: Scope, depth: number): Tree {
  const { choices } = scope.plan;
  const shown = choices.pick([
    "($0 | 0)",
    "($0 >>> 0)",
    "(Math.floor($0) % 1000 | 0)",
    "($0 * 4096 | 0)",
    "($0 / 1e9 | 0)",
  ]);
  return whole(32, shown, choices.chance(0.7) ? doubleValue(scope, depth) : ofWholes(scope, depth));
}

export function doubleTest(scope: Scope, comparison: string, depth: number): Tree {
  const { choices } = scope.plan;
  const own = doubleValue(scope, depth);
  if (choices.chance(0.75)) return tree("bool", `($0 ${comparison} $1)`, [own, companion(scope, depth)]);
  return tree("bool", choices.pick(["Number.isInteger($0)", "Number.isFinite($0)", "Number.isNaN($0)", "(!$0)"]), [
    own,
  ]);
}

export function updateDouble(scope: Scope, name: string, depth: number): Tree {
  const { choices } = scope.plan;
  if (choices.chance(0.4)) return statement(`${name} = $0;`, doubleValue(scope, depth));
  return statement(`${name} ${choices.pick(["+", "-", "*", "/", "%"])}= $0;`, companion(scope, depth - 1));
}

/** A minimum or a maximum that starts from "none yet". */
export function declareExtreme(scope: Scope): Tree {
  const { choices, real } = scope.plan;
  const [name, k] = [freshName(scope, "d"), freshName(scope, "k")];
  const none = choices.pick(real ? ["Infinity"] : ["Infinity", "Number.MAX_VALUE"]);
  const [start, step] = choices.pick([
    [none, `${name} = Math.min(${name}, $1);`],
    [`-${none}`, `if ($1 > ${name}) ${name} = $1;`],
  ]);
  const loop = `let ${name} = ${start};\nfor (let ${k} = 0; ${k} < ($0 & 3); ${k}++) ${step}`;
  scope.variables.push({ name, kind: "double", bits: 0, mutable: true });
  return statement(loop, big(scope), big(scope, k));
}

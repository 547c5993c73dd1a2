import { doubleTest, doubleValue, hasDoubles, wholeOfDouble } from "./doubles.ts";
import { libraryValue } from "./library.ts";
import { gridIndex, position, positionTest } from "./positions.ts";
import {
  type ArrayName,
  bitsOf,
  type Callable,
  isRealType,
  type Output,
  onGrid,
  type Scope,
  type Variable,
} from "./scope.ts";
import { bool, fixed, real, type Tree, tree, type ValueKind, whole } from "./tree.ts";

const LITERALS = [0, 1, 1, 2, 2, 3, 4, 5, 7, 8, 10, 16, 31, 32, 100, 255, 256, 1000, 65535, 16777217];
const LARGE_LITERALS = [2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1, 2 ** 32, 2654435761, 10 ** 12, 2 ** 45 + 1];
const DIVISORS = [1, 2, 3, 4, 7, 10, 16, 255, 1000, 65536, 1000003, 2 ** 31 - 1, 2 ** 32, 4294967311, -1, -2, -5];
const FRACTIONS = [0.5, 0.25, -0.75, 1.5, 2.5, 0.1, -0.3, 1e-3, 1234.5];
const COMPARISONS = ["<", "<=", ">", ">=", "===", "!=="];
const ROUNDINGS = ["floor", "ceil", "round", "trunc"];

export function literal(value: number): Tree {
  return whole(Math.ceil(Math.log2(Math.abs(value) + 1)), value < 0 ? `(${value})` : `${value}`);
}

export function named({ kind, name, bits }: Variable): Tree {
  return tree(kind, name, [], bits);
}

function variablesOf({ variables }: Scope, kind: ValueKind): Variable[] {
  return variables.filter((variable) => variable.kind === kind);
}

/** Prefers what was declared last, so that values flow from statement to statement. */
export function recent<T>({ plan: { choices } }: Scope, options: readonly T[]): T {
  return choices.pick(choices.chance(0.5) ? options.slice(-3) : options);
}

/** Brings a whole number within `bits`, by one of the means that programs use. */
export function narrowed(scope: Scope, value: Tree, bits: number): Tree {
  const { choices, hazard } = scope.plan;
  if (value.bits <= bits || (hazard === "overflow" && bits > 16 && choices.chance(0.8))) return value;
  const size = choices.between(Math.min(bits, 3), Math.min(bits, 31));
  return choices.weighted([
    [bits >= 32 && 4, () => whole(32, choices.pick(["($0 | 0)", "($0 >>> 0)"]), value)],
    [2, () => whole(size, `($0 & ${2 ** size - 1})`, value)],
    [2, () => whole(size, `($0 % ${2 ** size - choices.between(0, 1)})`, value)],
    [1, () => whole(size, `($0 >> ${32 - size})`, value)],
    [1, () => whole(size, `Math.min(Math.max($0, -${2 ** (size - 1)}), ${2 ** size - 1})`, value)],
  ]);
}

export function wholeWithin(scope: Scope, depth: number, bits: number): Tree {
  return narrowed(scope, wholeValue(scope, depth), bits);
}

/** An index that is in range, or that in a program with that hazard may not be. */
export function indexInto(scope: Scope, array: ArrayName, depth: number): Tree {
  const { choices, hazard } = scope.plan;
  const { name, length } = array;
  const any = (): Tree => wholeValue(scope, depth);
  const perItem = array.role === "input" && scope.outputs.length > 0;
  const risky = hazard === "bounds" && choices.chance(0.25);
  const guarded = scope.indices.filter((known) => known.array === name);
  const slip = risky ? choices.pick([" + 1", " - 1"]) : "";
  return choices.weighted([
    [perItem && onGrid(scope) && 35, () => gridIndex(scope)],
    [perItem && onGrid(scope) && 25, () => fixed("id")],
    [guarded.length > 0 && 100, () => fixed(`${choices.pick(guarded).index}${slip}`)],
    [perItem && 5, () => fixed(choices.pick(["id", "id", "id + 1", "id + s", `${name}.length - 1 - id`]))],
    [perItem && 2, () => fixed("id + ($0 & 7)", any())],
    [1, () => fixed(`${choices.between(0, length - 1)}`)],
    [2, () => fixed(`($0 >>> 0) % ${name}.length`, any())],
    [2, () => fixed(`$0 & ${2 ** Math.floor(Math.log2(length)) - 1}`, any())],
    [1, () => fixed(`Math.max(0, Math.min($0, ${name}.length - 1))`, any())],
    [risky && perItem && 40, () => fixed(choices.pick(["id - 1", "id + 8", "id + 9", "id + 11", "2 * id"]))],
    [risky && 20, () => fixed(choices.pick(["$0", `$0 % ${name}.length`, `($0 >>> 0) % (${name}.length + 1)`]), any())],
  ]);
}

export function anyOutput({ plan: { choices }, focus }: Scope, outputs: readonly Output[]): Output {
  return focus && outputs.includes(focus.output) && choices.chance(0.8) ? focus.output : choices.pick(outputs);
}

export function slotOf(scope: Scope, output: Output, depth: number): Tree {
  const { choices, hazard } = scope.plan;
  if (scope.focus?.output === output && choices.chance(0.9)) return fixed(output.slot, fixed(`${scope.focus.which}`));
  const which = choices.chance(0.8) ? fixed(`${choices.between(0, 3)}`) : fixed("($0 & 3)", wholeValue(scope, depth));
  const slot = fixed(output.slot, which);
  if (hazard !== "bounds" || choices.chance(0.9)) return slot;
  const astray = choices.pick([`${output.name}.length`, `${output.name}.length + id`, "-1", "2 ** 32 + id"]);
  return fixed(`$0 ? ${astray} : $1`, condition(scope, depth), slot);
}

export function load(scope: Scope, kind: "whole" | "real", depth: number): Tree {
  const { choices } = scope.plan;
  const outputs = scope.outputs.filter(({ type }) => isRealType(type) === (kind === "real"));
  const arrays = scope.arrays.filter((array) => array.kind === kind);
  const element = (name: string, index: Tree, bits: number): Tree =>
    tree(kind, [`${name}[$0]`, `o.load(${name}, $0)`], [index], bits);
  if (outputs.length > 0 && choices.chance(scope.focus ? 0.5 : scope.plan.regular ? 0.06 : 0.2)) {
    const output = anyOutput(scope, outputs);
    return element(output.name, slotOf(scope, output, depth), bitsOf(output.type));
  }
  if (arrays.length === 0) return named(recent(scope, variablesOf(scope, kind)));
  const guarded = arrays.filter(({ name }) => scope.indices.some((known) => known.array === name));
  const array = recent(scope, guarded.length > 0 && choices.chance(0.7) ? guarded : arrays);
  if (choices.chance(0.88)) return element(array.name, indexInto(scope, array, depth), array.bits);
  const { name: at } = recent(scope, variablesOf(scope, "whole"));
  const [inside, outside] = [fixed([`${array.name}[${at}]`, `o.load(${array.name}, ${at})`]), value(scope, kind, 0)];
  const spelling = `(${at} >= 0 && ${at} < ${array.name}.length ? $0 : $1)`;
  return tree(kind, spelling, [inside, outside], Math.max(array.bits, outside.bits));
}

export function call(scope: Scope, { name, returns }: Callable, depth: number): Tree {
  const lists = scope.arrays.filter((array) => array.kind === "whole" && array.bits <= 32);
  const parts = [wholeWithin(scope, depth, 32), ...(scope.plan.real ? [realValue(scope, depth)] : [])];
  const spelling = `${name}($0, ${scope.plan.real ? "$1, " : ""}${scope.plan.choices.pick(lists).name})`;
  return tree(returns === "object" ? "fixed" : returns, spelling, parts, 40);
}

/** The ways of making a value that every kind has. */
function common(scope: Scope, kind: ValueKind, depth: number): [number | false, () => Tree][] {
  const functions = scope.functions.filter(({ returns }) => returns === kind);
  const choose = (): Tree => {
    const parts = [condition(scope, depth), value(scope, kind, depth), value(scope, kind, depth)];
    return tree(kind, "($0 ? $1 : $2)", parts, Math.max(parts[1].bits, parts[2].bits));
  };
  return [
    [kind === "quotient" || kind === "bool" ? 0.3 : 2, choose],
    [functions.length > 0 && 3, () => call(scope, recent(scope, functions), depth)],
  ];
}

/** A value on either side of a power of two at which some integer type ends. */
function nearEdge(scope: Scope): Tree {
  const { choices, hazard } = scope.plan;
  const bits = choices.pick(hazard === "overflow" ? [32, 52, 53, 53] : [31, 31, 32, 32, 50]);
  const [edge, sign] = [2 ** bits - choices.pick([3, 9, 40, 300]), choices.pick(["", "-"])];
  const offset = choices.pick(["$0 & 15", "$0 % 20", "$0 >> 24"]);
  const sum = `${sign}${edge} ${sign || "+"} (${offset})`;
  return whole(bits + 1, [`(${sum})`, `o.whole(${sum})`], named(recent(scope, variablesOf(scope, "whole"))));
}

function wholeLeaf(scope: Scope): Tree {
  const { choices, wide, hazard } = scope.plan;
  const scaled = (factor: number): Tree =>
    whole(32 + Math.ceil(Math.log2(factor)), [`($0 * ${factor})`, `o.whole($0 * ${factor})`], load(scope, "whole", 0));
  return choices.weighted([
    [onGrid(scope) && 5, () => position(scope, choices.between(0, 2))],
    [onGrid(scope) && 6, () => load(scope, "whole", 0)],
    [wide && 1.2, () => nearEdge(scope)],
    [wide && 1.2, () => scaled(choices.pick([3, 4099, hazard === "overflow" ? 4294967 : 262147]))],
    [scope.indices.length > 0 && 8, () => load(scope, "whole", 0)],
    [8, () => named(recent(scope, variablesOf(scope, "whole")))],
    [3, () => load(scope, "whole", 0)],
    [3, () => literal(choices.pick(LITERALS) * (choices.chance(0.2) ? -1 : 1))],
    [0.6, () => literal(choices.pick(LARGE_LITERALS) * (choices.chance(0.3) ? -1 : 1))],
    [0.3, () => whole(16, `${choices.pick(scope.arrays).name}.length`)],
  ]);
}

export function divisor(scope: Scope, depth: number): Tree {
  const { choices } = scope.plan;
  if (choices.chance(0.6)) return { ...literal(choices.pick(DIVISORS)), kind: "fixed" };
  const any = wholeValue(scope, depth);
  // Straight before `||`, an element that is missing would be no error.
  return tree("fixed", choices.pick(["($0 | 1)", "($0 - 0 || 3)", "(($0 & 15) + 1)"]), [any], Math.max(any.bits, 32));
}

function arithmetic(scope: Scope, operator: string, depth: number): Tree {
  const { mostBits } = scope.plan;
  const left = wholeWithin(scope, depth, operator === "*" ? mostBits - 11 : mostBits);
  const right = wholeWithin(scope, depth, operator === "*" ? Math.max(mostBits - left.bits, 2) : mostBits);
  const bits = operator === "*" ? left.bits + right.bits : Math.max(left.bits, right.bits) + 1;
  return whole(bits, [`($0 ${operator} $1)`, `o.whole($0 ${operator} $1)`], left, right);
}

export function wholeValue(scope: Scope, depth: number): Tree {
  const { choices } = scope.plan;
  if (depth <= 0 || choices.chance(0.15)) return wholeLeaf(scope);
  const below = depth - 1;
  const any = (): Tree => wholeValue(scope, below);
  const keepingSize = (spellings: string[], ...parts: Tree[]): Tree =>
    whole(Math.max(...parts.map((part) => part.bits)), choices.pick(spellings), ...parts);
  const truncate = (operand: Tree): Tree => {
    const form = choices.pick(["($0 | 0)", "(~~$0)", "($0 >>> 0)", "($0 & 255)"]);
    return whole(32, [form, form.replace("$0", () => "o.truncated($0)")], operand);
  };
  const mutable = variablesOf(scope, "whole").filter((variable) => variable.mutable);
  return choices.weighted([
    [7, () => arithmetic(scope, choices.pick(["+", "+", "-", "-", "*", "*"]), below)],
    [4, () => whole(32, `($0 ${choices.pick(["&", "|", "^", "<<", ">>", ">>>"])} $1)`, any(), any())],
    [1.5, () => whole(32, choices.pick(["Math.imul($0, $1)", "(Math.clz32($0) ^ ~$1)"]), any(), any())],
    // Before `||` and a literal, an element that is missing would be no error.
    [2, () => keepingSize(["Math.min($0, $1)", "Math.max($0, $1)", "($0 || +$1)", "($0 && $1)"], any(), any())],
    [1.5, () => keepingSize(["(-$0)", "Math.abs($0)"], any())],
    [2, () => load(scope, "whole", below)],
    [2, () => remainder(any(), divisor(scope, below))],
    [2, () => rounded(choices.pick(ROUNDINGS), quotient(scope, below))],
    [1, () => truncate(quotient(scope, below))],
    [hasDoubles(scope) && 4, () => wholeOfDouble(scope, below)],
    [0.3, () => truncate(tree("fixed", ["($0 / $1)", "o.quotient($0, $1)"], [any(), any()]))],
    [0.4, () => power(wholeWithin(scope, below, 17), choices.between(2, 3))],
    [0.7, () => whole(1, choices.pick(["($0 ? 1 : 0)", "(+$0)"]), condition(scope, below))],
    [scope.plan.real !== undefined && 1.2, () => truncate(realValue(scope, below))],
    [mutable.length > 0 && 1, () => sideEffect(scope, recent(scope, mutable), below)],
    [scope.plan.usesMethods && 5, () => libraryValue(scope, below)],
    ...common(scope, "whole", below),
  ]);
}

function remainder(dividend: Tree, by: Tree): Tree {
  return whole(Math.min(dividend.bits, by.bits), ["($0 % $1)", "o.whole($0 % $1)"], dividend, by);
}

/** A quotient that has come through a choice or a loop is a double, which cannot overflow. `| 0` makes it whole again. */
function rounded(name: string, operand: Tree): Tree {
  const spelling = [`Math.${name}($0)`, `o.rounded("${name}", $0)`] as const;
  if (operand.plain === "($0 / $1)") return whole(operand.bits, spelling, { ...operand, kind: "fixed" });
  return whole(32, [`(${spelling[0]} | 0)`, `(${spelling[1]} | 0)`], operand);
}

function power(base: Tree, exponent: number): Tree {
  return whole(base.bits * exponent, [`($0 ** ${exponent})`, `o.whole(o.power($0, ${exponent}))`], base);
}

function sideEffect(scope: Scope, { name, bits }: Variable, depth: number): Tree {
  const { choices } = scope.plan;
  if (choices.chance(0.5)) return whole(bits, choices.pick([`(${name}++)`, `(--${name})`]));
  return whole(bits, `(${name} = $0)`, wholeWithin(scope, depth, bits));
}

export function quotient(scope: Scope, depth: number): Tree {
  const variables = variablesOf(scope, "quotient");
  const divide = (): Tree => {
    const dividend = wholeValue(scope, depth);
    return tree("quotient", ["($0 / $1)", "o.quotient($0, $1)"], [dividend, divisor(scope, depth - 1)], dividend.bits);
  };
  return scope.plan.choices.weighted([
    [6, divide],
    [variables.length > 0 && 6, () => named(recent(scope, variables))],
    ...(depth > 0 ? common(scope, "quotient", depth - 1) : []),
  ]);
}

function realBinary(operator: string, left: Tree, right: Tree): Tree {
  const plain = /\w/.test(operator) ? `Math.${operator}($0, $1)` : `($0 ${operator} $1)`;
  return real([plain, `o.binary("${operator}", $0, $1)`], left, right);
}

/**
 * What may meet a real in an operation. No real is a constant: a compiler, like a minifier, may work out constants in
 * more precision than the kernel has.
 */
export function realOperand(scope: Scope, depth: number): Tree {
  const { choices } = scope.plan;
  const fraction = choices.pick(FRACTIONS);
  return choices.weighted([
    [5, () => realValue(scope, depth)],
    [2, () => fixed([`(${fraction})`, `o.literal(${fraction})`])],
    [2, () => wholeValue(scope, depth)],
    [0.7, () => quotient(scope, depth)],
    [hasDoubles(scope) && 2, () => doubleValue(scope, depth)],
  ]);
}

export function realValue(scope: Scope, depth: number): Tree {
  const { choices, usesLibrary } = scope.plan;
  const exact = (name: string, operand: Tree): Tree => real([`Math.${name}($0)`, `o.exact("${name}", $0)`], operand);
  const loaded = (): Tree => fixed("$0", load(scope, "whole", 0));
  if (depth <= 0 || choices.chance(0.15)) {
    return choices.weighted([
      [6, () => named(recent(scope, variablesOf(scope, "real")))],
      [4, () => load(scope, "real", 0)],
      [1, () => realBinary("*", exact("fround", loaded()), fixed(["0.25", "o.literal(0.25)"]))],
      [0.7, () => exact("fround", loaded())],
    ]);
  }
  const below = depth - 1;
  const binary = (operator: string): Tree => {
    const [own, other] = [fixed("$0", realValue(scope, below)), realOperand(scope, below)];
    return choices.chance(0.6) ? realBinary(operator, own, other) : realBinary(operator, other, own);
  };
  const library = (name: string, ...operands: Tree[]): Tree => {
    const list = operands.length === 1 ? "$0" : "$0, $1";
    return real([`Math.${name}(${list})`, `o.approximate(Math.${name}, ${list})`], ...operands);
  };
  const any = (): Tree => realValue(scope, below);
  return choices.weighted([
    [10, () => binary(choices.pick(["+", "+", "-", "-", "*", "*", "*", "/", "min", "max"]))],
    [1.5, () => exact(choices.pick(["abs", "abs", "sqrt", "sign", "fround"]), any())],
    // A rounded real counts as a whole number, until it is made real again.
    [1.5, () => exact("fround", { ...exact(choices.pick(ROUNDINGS), any()), kind: "fixed" })],
    [hasDoubles(scope) && 1, () => exact("fround", doubleValue(scope, below))],
    [1, () => real(["(-$0)", "o.reals.negate($0)"], any())],
    [1, () => load(scope, "real", below)],
    [
      usesLibrary && 2,
      () => library(choices.pick(["sin", "cos", "exp", "log", "tanh", "atan", "cbrt", "log1p"]), any()),
    ],
    [usesLibrary && 0.5, () => library(choices.pick(["atan2", "hypot"]), any(), any())],
    [usesLibrary && 0.7, () => binary("%")],
    [0.4, () => realBinary("%", fixed("$0", any()), fixed(choices.pick(["1", "2", "(-8)"])))],
    ...common(scope, "real", below),
  ]);
}

export function condition(scope: Scope, depth: number): Tree {
  const { choices } = scope.plan;
  const below = depth - 1;
  const variables = variablesOf(scope, "bool");
  const comparison = choices.pick(COMPARISONS);
  const hasReals = scope.plan.real !== undefined;
  const test = choices.pick(["Number.isNaN", "Number.isFinite"]);
  const compareReals = [`($0 ${comparison} $1)`, `(o.order($0, $1) ${comparison} 0)`] as const;
  return choices.weighted([
    [onGrid(scope) && 25, () => positionTest(scope)],
    [5, () => bool(`($0 ${comparison} $1)`, wholeValue(scope, below), wholeValue(scope, below))],
    [
      3,
      () =>
        bool(`(($0 & ${choices.pick([1, 1, 2, 3, 7])}) ${choices.pick(["===", "!=="])} 0)`, wholeValue(scope, below)),
    ],
    [0.7, () => bool("(!$0)", wholeValue(scope, below))],
    [hasDoubles(scope) && 3, () => doubleTest(scope, comparison, below)],
    [variables.length > 0 && 1.5, () => named(recent(scope, variables))],
    [hasReals && 3, () => bool(compareReals, realValue(scope, below), realOperand(scope, below))],
    [hasReals && 0.3, () => bool([`${test}($0)`, `${test}(o.representative($0))`], realValue(scope, below))],
    [
      depth > 0 && 3,
      () =>
        bool(
          `($0 ${choices.pick(["&&", "&&", "||", "||", "!=="])} $1)`,
          condition(scope, below),
          condition(scope, below),
        ),
    ],
    [depth > 0 && 0.7, () => bool("(!$0)", condition(scope, below))],
  ]);
}

export function value(scope: Scope, kind: ValueKind, depth: number): Tree {
  return { whole: wholeValue, real: realValue, bool: condition, quotient, double: doubleValue }[kind](scope, depth);
}

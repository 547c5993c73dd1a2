/** Statements that change a variable or an array. */
import { doubleValue, hasDoubles, updateDouble } from "./doubles.ts";
import {
  anyOutput,
  condition,
  divisor,
  indexInto,
  named,
  quotient,
  realOperand,
  realValue,
  recent,
  slotOf,
  value,
  wholeValue,
  wholeWithin,
} from "./expressions.ts";
import { type Accumulator, isRealType, type Scope, type Variable } from "./scope.ts";
import { block, fixed, type Spelling, statement, type Tree, whole } from "./tree.ts";

/** How deep the expressions of a statement go. */
export const DEPTH = 2;

function assignWhole(scope: Scope, { name, bits }: Variable): Tree {
  const { choices, hazard } = scope.plan;
  const compound = (operator: string, operand: Tree): Tree =>
    statement([`${name} ${operator}= $0;`, `${name} = o.whole(${name} ${operator} $0);`], operand);
  return choices.weighted([
    [4, () => statement(`${name} = $0;`, wholeWithin(scope, DEPTH, bits))],
    [4, () => compound(choices.pick(["+", "-"]), wholeWithin(scope, DEPTH, bits - 1))],
    [bits >= 32 && 2, () => compound(choices.pick(["&", "|", "^", "<<", ">>", ">>>"]), wholeValue(scope, DEPTH))],
    [0.5, () => statement(`${name} ${choices.pick(["||", "&&"])}= $0;`, wholeWithin(scope, 1, bits))],
    [0.5, () => compound("%", divisor(scope, 1))],
    [hazard === "overflow" ? 3 : 0.3, () => compound("*", wholeWithin(scope, 1, hazard === "overflow" ? 20 : 2))],
    [1, () => statement(choices.pick([`${name}++;`, `${name}--;`]))],
  ]);
}

export function assignment(scope: Scope, variable: Variable): Tree {
  const { choices } = scope.plan;
  const { name, kind } = variable;
  if (kind === "whole") return assignWhole(scope, variable);
  if (kind === "double") return updateDouble(scope, name, DEPTH);
  if (kind !== "real") return statement(`${name} = $0;`, value(scope, kind, DEPTH));
  if (choices.chance(0.35)) return statement(`${name} = $0;`, realValue(scope, DEPTH));
  if (scope.outputs.length > 0 && choices.chance(0.1)) {
    // Where a variable can only hold a whole number, the compiler may keep it whole. So some work items skip this.
    const spelling: Spelling = [`if (id & 1) ${name} = $0;`, `if (id & 1) ${name} = o.real($0);`];
    return statement(spelling, wholeValue(scope, 1));
  }
  const operator = choices.pick(["+", "+", "-", "*", "/"]);
  return statement(
    [`${name} ${operator}= $0;`, `${name} = o.binary("${operator}", ${name}, $0);`],
    realOperand(scope, DEPTH),
  );
}

function storeTo(scope: Scope, name: string, index: Tree, kind: "whole" | "real", updates = false): Tree {
  const { choices, real } = scope.plan;
  const plainly = (stored: Tree): Tree => statement([`${name}[$0] = $1;`, `o.store(${name}, $0, $1);`], index, stored);
  const compound = (operator: string, checked: string, operand: Tree): Tree =>
    statement([`${name}[$0] ${operator}= $1;`, `o.update(${name}, $0, (old) => ${checked});`], index, operand);
  const operator = choices.pick(kind === "whole" ? ["+", "-", "^", "|"] : ["+", "-", "*"]);
  return choices.weighted([
    [updates ? 0.5 : 6, () => plainly(value(scope, kind, DEPTH + 1))],
    [1, () => plainly(quotient(scope, DEPTH))],
    [hasDoubles(scope) && 4, () => plainly(doubleValue(scope, DEPTH + 1))],
    [real !== undefined && 1, () => plainly(value(scope, kind === "whole" ? "real" : "whole", DEPTH))],
    [kind === "whole" && 3, () => compound(operator, `o.whole(old ${operator} $1)`, wholeWithin(scope, DEPTH, 50))],
    [kind === "real" && 3, () => compound(operator, `o.binary("${operator}", old, $1)`, realOperand(scope, DEPTH))],
  ]);
}

export function storeOutput(scope: Scope): Tree {
  const output = anyOutput(scope, scope.outputs);
  const kind = isRealType(output.type) ? "real" : "whole";
  return storeTo(scope, output.name, slotOf(scope, output, 1), kind, output === scope.focus?.output);
}

/** Short stores to all four of a work item's elements, in any order, that read the others: as on a pixel or a point. */
export function storeRecord(scope: Scope): Tree {
  const { choices } = scope.plan;
  const { name, type, slot } = choices.pick(scope.outputs);
  const field = (which: number): Tree => fixed(slot, fixed(`${which}`));
  const order = [0, 1, 2, 3];
  for (let extra = choices.between(0, 2); extra > 0; extra--) order.push(choices.between(0, 3));
  const stores = order
    .map((which) => ({ which, rank: choices.fraction() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ which }) => {
      const other = fixed([`${name}[$0]`, `o.load(${name}, $0)`], field(choices.between(0, 3)));
      const stored = choices.chance(0.6) ? other : value(scope, isRealType(type) ? "real" : "whole", 0);
      return statement([`${name}[$0] = $1;`, `o.store(${name}, $0, $1);`], field(which), stored);
    });
  return block(stores);
}

export function storePrivate(scope: Scope): Tree {
  const array = recent(
    scope,
    scope.arrays.filter(({ role }) => role === "private"),
  );
  const { name, kind, bits } = array;
  const index = indexInto(scope, array, 1);
  if (!array.isLiteral) return storeTo(scope, name, index, kind);
  const stored = kind === "whole" ? wholeWithin(scope, DEPTH, bits) : realValue(scope, DEPTH);
  return statement([`${name}[$0] = $1;`, `o.store(${name}, $0, $1);`], index, stored);
}

/** Makes a variable's value, and the fact that this place was reached, show in the results. */
export function observation(scope: Scope, variable: Variable): Tree {
  const fold = (observed: Tree): Tree => {
    const spelling: Spelling = [
      "trace[id] = Math.imul(trace[id], 31) + ($0 | 0);",
      "o.update(trace, id, (old) => Math.imul(old, 31) + ($0 | 0));",
    ];
    return statement(spelling, observed);
  };
  const { name, kind, bits } = variable;
  if (kind === "bool") return fold(whole(1, `(${name} ? 1 : 2)`));
  if (kind === "quotient") return fold(whole(bits, [`Math.ceil(${name})`, `o.rounded("ceil", ${name})`]));
  if (kind === "double")
    return fold(whole(32, `(${name} ^ (${name} * 2 ** 22) ^ (${name} * 2 ** 44) ^ (${name} / 2 ** 30))`));
  if (kind === "whole")
    return fold(bits < 32 ? named(variable) : whole(32, `(${name} ^ Math.floor(${name} / 4194304))`));
  const output = scope.plan.choices.pick(scope.outputs.filter(({ type }) => isRealType(type)));
  return statement(
    [`${output.name}[$0] = $1;`, `o.store(${output.name}, $0, $1);`],
    slotOf(scope, output, 0),
    named(variable),
  );
}

function atomicCall(name: string, array: string, ...operands: Tree[]): Tree {
  const list = operands.map((_, index) => `$${index}`).join(", ");
  return whole(32, [`${name}(${array}, ${list})`, `o.atomic("${name}", ${array}, ${list})`], ...operands);
}

function asElement(scope: Scope, type: string): Tree {
  const spare = 32 - Number(type.slice(1));
  const shift = type.startsWith("i") ? ">>" : ">>>";
  return fixed(spare > 0 ? `$0 << ${spare} ${shift} ${spare}` : `$0 ${shift} 0`, wholeValue(scope, DEPTH));
}

/** The ways to write each operation with no atomic: `@` is the element, and `v` the operand. */
const UPDATES: Readonly<Record<Accumulator["operation"], readonly string[]>> = {
  atomicAdd: ["@ += v;", "@ = v + @;", "@ -= -v;", "const old = @; @ = old + v;", "if (v !== 0) @ = @ + v;"],
  atomicMin: ["@ = Math.min(@, v);", "if (v < @) @ = v;", "@ = @ <= v ? @ : v;", "@ = Math.min(@, v, @);"],
  atomicMax: ["@ = Math.max(v, @);", "if (!(@ > v)) @ = v;", "@ = v > @ ? v : @;", "@ = Math.max(@, @, v);"],
  atomicAnd: ["@ &= v;", "@ = v & @;", "@ = ~(~@ | ~v);"],
  atomicOr: ["@ |= v;", "@ = v | @;", "@ = @ ^ (v & ~@);"],
  atomicXor: ["@ ^= v;", "@ = v ^ @;", "@ = (@ | v) & ~(@ & v);"],
};

/** Further uses of the element, to put before and after an update. No result depends on what they find. */
const GLANCES = [
  ["if (@ > 1) trace[id] |= 0;", ""],
  ["const seen = @;", "if (seen < v) trace[id] ^= 0;"],
  ["", "if (@ !== v) trace[id] += 0;"],
];

/** Real operands are small multiples of a quarter, so that their sum is the same in any order. */
export function accumulate(scope: Scope, { name, type, operation }: Accumulator): Tree {
  const { choices } = scope.plan;
  const index = fixed(choices.pick(["0", "id & 3", "$0 & 3", "$0 & 3"]), wholeValue(scope, 1));
  const quarters: Spelling = ["($0 & 7) * 0.25", "o.literal(($0 & 7) * 0.25)"];
  const operand = isRealType(type) ? fixed(quarters, wholeValue(scope, DEPTH)) : asElement(scope, type);
  const hasAtomic = isRealType(type) ? operation === "atomicAdd" : type.endsWith("32");
  if (hasAtomic && choices.chance(0.4))
    return statement("$0;", { ...atomicCall(operation, name, index, operand), kind: "fixed" });
  scope.plan.hasUpdates = true;
  const [before, after] = choices.chance(0.3) ? choices.pick(GLANCES) : ["", ""];
  const update = `${before} ${choices.pick(UPDATES[operation])} ${after}`
    .replaceAll("@", `${name}[place]`)
    .replace(/\bv\b/g, "operand");
  // At an index that the launch's values give, a glance would be a provable race.
  const place = before || after ? "($0) ^ trace[id] ^ trace[id]" : "$0";
  const spelling: Spelling = [
    `{ const place = ${place}, operand = $1; ${update} }`,
    `o.atomic("${operation}", ${name}, $0, $1);`,
  ];
  return statement(spelling, index, operand);
}

/** An atomic on the work item's own element, so that the old value is known. */
export function ownAtomic(scope: Scope): Tree {
  const name = scope.plan.choices.pick([
    "atomicAdd",
    "atomicMax",
    "atomicXor",
    "atomicExchange",
    "atomicCompareExchange",
  ]);
  const expected = fixed(["$0 ? trace[id] : 7", "$0 ? o.load(trace, id) : 7"], condition(scope, 1));
  const operands = name === "atomicCompareExchange" ? [expected, asElement(scope, "i32")] : [asElement(scope, "i32")];
  return atomicCall(name, "trace", fixed("id"), ...operands);
}

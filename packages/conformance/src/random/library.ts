/**
 * Array methods, classes, recursion and bit casts. All that is not whole arithmetic on the parts is exact on 32 bits, so
 * the oracle runs the same text, on a copy of an array's elements.
 */
import { condition, indexInto, recent, wholeValue, wholeWithin } from "./expressions.ts";
import { type ArrayName, freshName, nested, type Scope } from "./scope.ts";
import { fixed, statement, type Tree, whole } from "./tree.ts";

function wordArrays({ arrays }: Scope): ArrayName[] {
  return arrays.filter(({ kind, bits }) => kind === "whole" && bits <= 32);
}

/** A bound of `subarray` or `slice`, on either side of 0 and of the length. */
function bound(scope: Scope): Tree {
  const { choices } = scope.plan;
  if (choices.chance(0.3)) return fixed(`${choices.between(-9, 9)}`);
  return fixed(choices.pick(["$0 % 11", "$0 & 7", "$0", "($0 % 13) / 2"]), wholeValue(scope, 0));
}

/** A few elements of an array, as they are now. Only an input is known to be a typed array of any length. */
function part(scope: Scope): Tree {
  const { choices } = scope.plan;
  const array = recent(scope, wordArrays(scope));
  const { name, role, length } = array;
  if (role === "input") {
    const size = choices.between(0, 6);
    const spelling = `((at) => ${name}.subarray(at, at + ${size}))($0)`;
    const checked = `((at) => o.elements(${name}, at, at + ${size}))($0)`;
    return fixed([spelling, checked], choices.chance(0.7) ? indexInto(scope, array, 0) : bound(scope));
  }
  if (name === "list") return fixed(["list.slice(0, 1)", "o.elements(list, 0, 1)"]);
  if (choices.chance(0.4)) return fixed([name, `o.elements(${name})`]);
  if (!array.isLiteral)
    return fixed([`${name}.subarray($0, $1)`, `o.elements(${name}, $0, $1)`], bound(scope), bound(scope));
  const [from, to] = [choices.between(-length, length), choices.between(-length, length + 1)];
  return fixed([`${name}.slice(${from}, ${to})`, `o.elements(${name}, ${from}, ${to})`]);
}

/**
 * The scope of a callback or a method, which sees whole numbers under those names. It changes no array, so that a copy of
 * one is as good as a view.
 */
function inside(scope: Scope, ...names: string[]): Scope {
  const inner = nested(scope, { functions: [], indices: [] });
  inner.variables.push(...names.map((name) => ({ name, kind: "whole", bits: 32, mutable: false }) as const));
  return inner;
}

function traversal(scope: Scope, depth: number): Tree {
  const { choices } = scope.plan;
  const [total, element, at] = ["total", "e", "at"].map((stem) => freshName(scope, stem));
  const test = (): Tree => fixed(`(${element}, ${at}) => $0`, condition(inside(scope, element, at), depth));
  const step = (): Tree =>
    fixed(`(${total}, ${element}, ${at}) => $0`, wholeWithin(inside(scope, total, element, at), depth + 1, 32));
  const word = (): Tree => wholeWithin(scope, 0, 32);
  const using = (spellings: string[], ...parts: Tree[]): Tree =>
    whole(32, choices.pick(spellings), part(scope), ...parts);
  return choices.weighted([
    [3, () => using(["$0.reduce($1, $2)", "$0.reduceRight($1, $2)"], step(), word())],
    [2, () => using(["(+$0.some($1))", "(+$0.every($1))", "$0.findIndex($1)", "($0.findLast($1) ?? -3)"], test())],
    [1, () => using(["$0.indexOf($1, $2)", "$0.lastIndexOf($1, $2)", "(+$0.includes($1, $2))"], word(), bound(scope))],
    [2, () => using(["($0.at($1) ?? $2)", "($0[$1] ?? $2)", "($0[$1] === undefined ? $2 : 1)"], bound(scope), word())],
  ]);
}

/** An element of the array itself, at an index that may be outside. */
function optionalElement(scope: Scope, depth: number): Tree {
  const array = recent(scope, wordArrays(scope));
  const { name, bits } = array;
  const index = fixed(`($0) + ${scope.plan.choices.between(-9, 9)}`, indexInto(scope, array, 0));
  const spelling = [`(${name}[$0] ?? $1)`, `(o.loadIfInside(${name}, $0) ?? $1)`] as const;
  return whole(Math.max(bits, 32), spelling, index, wholeWithin(scope, depth, 32));
}

const WORD_TYPES = ["Int32", "Uint32", "Int16", "Uint16", "Int8", "Uint8"];

function bitCast(scope: Scope, depth: number): Tree {
  const { choices } = scope.plan;
  const [stored, loaded] = [choices.pick([...WORD_TYPES, "Float32", "Float64"]), choices.pick(WORD_TYPES)];
  const place = (mask: number): string => choices.pick([`q & ${mask}`, `${choices.between(0, mask)}`]);
  const order = (): string => choices.pick(["true", "false", "q > 3"]);
  const body = choices.pick([
    `const own = ${stored}Array.of(p, q, 5, p, 0, 0, q, p), view = new ${loaded}Array(own.buffer); view[${place(1)}] ^= q; return view[${place(1)}] ^ new Int32Array(own.buffer)[1];`,
    `const view = new DataView(new ArrayBuffer(16), 1); view.set${stored}(${place(7)}, p, ${order()}); view.setInt16(${place(7)}, q); return view.get${loaded}(${place(7)}, ${order()});`,
  ]);
  return whole(32, `((p, q) => { ${body} })($0, $1)`, wholeWithin(scope, depth, 32), wholeWithin(scope, 0, 32));
}

/** Copies and moves within a private array, then a digest of it. */
function rearrangement(scope: Scope): Tree {
  const { choices } = scope.plan;
  const length = choices.pick([5, 9, 40]);
  const step = (): string =>
    choices.pick([
      "own.copyWithin(q % 7, p % 9);",
      `own.set(own.subarray(q & 1, (q & 1) + ${length - 3}), p & 3);`,
      "own.subarray(q % 5).reverse();",
      "own.subarray(1, p % 9).sort();",
      "own.fill(q, p % 6, -1);",
      "own.set(own.slice(0, 3).map((e, at) => e * at - 9), q & 1);",
    ]);
  const made = `${choices.pick(WORD_TYPES)}Array.from({ length: ${length} }, (_, at) => Math.imul(p, at * 40503) ^ q)`;
  const body = `const own = ${made}; ${step()} ${step()} return own.reduce((all, e) => Math.imul(all, 31) ^ e, 0);`;
  return whole(32, `((p, q) => { ${body} })($0, $1)`, wholeWithin(scope, 0, 32), wholeWithin(scope, 0, 32));
}

function recursion(scope: Scope, depth: number): Tree {
  const { choices } = scope.plan;
  const [name, value, left] = ["descend", "x", "left"].map((stem) => freshName(scope, stem));
  const inner = inside(scope, value);
  const again = (argument: string): string => `${name}(${argument}, ${left} - 1)`;
  const calls = choices.pick([again("$1"), `${again("$1")} ^ ${again(`${value} >> 1`)}`]);
  // An arrow, since its parts may speak of a method's `this`.
  const definition = `const ${name} = (${value}, ${left}) => (${left} === 0 || $0 ? ${value} : ${calls});`;
  const spelling = `(() => { ${definition} return ${name}($2, ${choices.between(1, 3)}); })()`;
  return whole(32, spelling, condition(inner, 0), wholeWithin(inner, depth, 32), wholeWithin(scope, 0, 32));
}

export function libraryValue(scope: Scope, depth: number): Tree {
  const hasArrays = wordArrays(scope).length > 0;
  return scope.plan.choices.weighted([
    [hasArrays && 5, () => traversal(scope, depth)],
    [hasArrays && 3, () => optionalElement(scope, depth)],
    [1.5, () => bitCast(scope, depth)],
    [0.7, () => rearrangement(scope)],
    [1, () => recursion(scope, depth)],
  ]);
}

/** Two classes, and an instance of one of them, whose accessor then serves as a variable. */
export function declareInstance(scope: Scope): Tree {
  const [base, derived, name, given] = ["Base", "Derived", "t", "x"].map((stem) => freshName(scope, stem));
  const word = (...names: string[]): Tree => wholeWithin(inside(scope, ...names), 1, 32);
  const spelling = [
    `class ${base} {`,
    "  #held = $0;",
    `  constructor(${given}) { this.seed = ${given}; }`,
    "  get value() { return this.#held; }",
    `  set value(${given}) { this.#held = ${given}; }`,
    `  mix(${given}) { return $1; }`,
    "}",
    `class ${derived} extends ${base} { mix(${given}) { return super.mix($2) ^ this.seed; } }`,
    `const ${name} = $3 ? new ${derived}($4) : new ${base}(7);`,
  ].join("\n");
  const parts = [
    word(),
    word(given, "this.seed", "this.#held"),
    word(given, "this.value"),
    condition(scope, 1),
    word(),
  ];
  const made = statement(spelling, ...parts);
  scope.variables.push(
    { name: `${name}.value`, kind: "whole", bits: 32, mutable: true },
    { name: `${name}.mix(${name}.value)`, kind: "whole", bits: 32, mutable: false },
  );
  return made;
}

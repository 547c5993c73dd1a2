/**
 * Partitions a kernel's reals into classes that may hold the same number, but for its sign, by congruence closure:
 * a variable, an array or a choice is in one class with all that it is given, and like operations on like operands are
 * in one class. It sees that `x[k] * s` in one loop may be `x[j] * s` in another, and `m * s` where `m` is a maximum.
 */
import { isReal } from "../ir/scalar-types.ts";
import type { ArrayRef, Body, Operator, Statement, StatementOf, Value } from "../ir/types.ts";
import { memoryOf, walk } from "../ir/walk.ts";
import { Affine } from "./affine.ts";

/** Each gives one of its real operands, but perhaps for the sign or the type. */
const TRANSPARENT = new Set<Operator>(["select", "min", "max", "neg", "abs", "fence", "convert"]);
/** Each round finds at least one more level of congruence that runs backwards, around a loop. */
const MAX_ROUNDS = 8;

function gcd(a: number, b: number): number {
  return b === 0 ? Math.abs(a) : gcd(b, a % b);
}

/** Names the elements that an access may reach, such as every third from the second on, as in an array of points. */
function elementNamer(body: Body): (access: Statement & { array: ArrayRef }) => string {
  const affine = new Affine({ body });
  const strideOf = (index: Value): number =>
    affine.of(index).terms.reduce((all, each) => gcd(all, each.coefficient), 0);
  const strides = new Map<string, number>();
  const owners = new Map<string, number>();
  walk(body, (statement) => {
    if ("array" in statement) {
      const memory = memoryOf(statement.array);
      // Views that overlap may start anywhere in each other.
      const isShared = (owners.get(memory) ?? statement.array.id) !== statement.array.id;
      owners.set(memory, statement.array.id);
      strides.set(memory, isShared ? 1 : gcd(strides.get(memory) ?? 0, strideOf(statement.args[0])));
    }
  });
  return ({ array, args }) => {
    const [stride, { offset }] = [strides.get(memoryOf(array))!, affine.of(args[0]!)];
    return `${memoryOf(array)} at ${stride === 0 ? offset : ((offset % stride) + stride) % stride}`;
  };
}

/** Gives the name of a value's class. */
export function valueClasses(body: Body): (value: Value) => string {
  const parents = new Map<string, string>();
  const find = (name: string): string => {
    let root = name;
    while (parents.has(root)) root = parents.get(root)!;
    for (let at = name; at !== root; ) {
      const next = parents.get(at)!;
      parents.set(at, root);
      at = next;
    }
    return root;
  };
  const classOf = (value: Value): string => (value.kind === "temp" ? find(`%${value.id}`) : `${Math.abs(value.value)}`);
  let merges = 0;
  const merge = (value: Value, name: string): void => {
    const [own, other] = [classOf(value), find(name)];
    if (value.kind === "constant" || !isReal(value.type) || own === other) return;
    parents.set(own, other);
    merges++;
  };

  const statements: Statement[] = [];
  walk(body, (statement) => statements.push(statement));
  const elementsOf = elementNamer(body);
  const operations: StatementOf<"compute" | "math">[] = [];
  for (const statement of statements) {
    const values = [...statement.args, ...statement.results];
    if (!values.some(({ type }) => isReal(type))) continue;
    let name: string | undefined;
    if ("variable" in statement) name = `$${statement.variable.id}`;
    else if ("array" in statement) name = elementsOf(statement);
    else if (statement.kind === "input") name = JSON.stringify(statement.input);
    else if (statement.kind === "compute" && TRANSPARENT.has(statement.op))
      name = statement.args.some(({ type }) => isReal(type)) ? `%${statement.results[0].id}` : "whole";
    else if (statement.kind === "compute" || statement.kind === "math") operations.push(statement);
    if (name !== undefined) for (const value of values) merge(value, name);
  }

  for (let round = 0, before = -1; merges > before && round < MAX_ROUNDS; round++) {
    before = merges;
    const firsts = new Map<string, Value>();
    for (const statement of operations) {
      const op = statement.kind === "math" ? statement.fn : statement.op === "sub" ? "add" : statement.op;
      const operands = statement.args.map(classOf);
      const key = `${op} ${op === "add" || op === "mul" ? operands.sort() : operands}`;
      const [first, [result]] = [firsts.get(key), statement.results];
      if (first) merge(result, classOf(first));
      else firsts.set(key, result);
    }
  }
  return classOf;
}

/**
 * Global value numbering in gated SSA form: each value is an expression of the launch, the work item and the trips of
 * loops, with no variable or branch left in it. Memory has versions, as in memory SSA, so that two loads of an element
 * that nothing wrote in between are one node.
 */

import { OPERATORS } from "../ir/operators.ts";
import { ELEMENTS, isReal, wideTypeOfElement } from "../ir/scalar-types.ts";
import type { ArrayRef, Body, Input, Operator, Statement, StatementOf, Type, Value } from "../ir/types.ts";
import { isCheck, leaves, walk } from "../ir/walk.ts";
import { MultiMap } from "../multimap.ts";
import { type Interval, rangeOfType } from "../ranges/interval.ts";
import { Affine } from "./affine.ts";

/**
 * A `trip` counts the trips of a loop from 0. A `carried` value has the arguments `trip`, its value in the first trip and,
 * if it is an induction variable, its step.
 */
export interface Node {
  readonly id: number;
  readonly op: Operator | "constant" | "input" | "trip" | "carried" | "unknown";
  readonly type: Type;
  readonly args: Node[];
  readonly depth: number;
  /** It depends on no memory, so the launch's own values give it. */
  readonly isKnown: boolean;
  /** It is the same for the whole launch. */
  readonly isUniform: boolean;
  readonly value?: number;
  readonly input?: Input;
  /** For a narrow element, less than that of its type. */
  readonly range?: Interval;
}

/** Where and when a statement reaches memory. */
export interface Reference {
  readonly index: Node;
  /** The condition under which it runs. */
  readonly guard: Node;
  /** One for each enclosing loop. */
  readonly trips: readonly Node[];
  /** The range of barriers, numbered from 1, that its team may have passed last. */
  readonly phase: readonly [first: number, last: number];
}

export interface Access extends Reference {
  readonly statement: StatementOf<"load" | "store" | "atomic">;
  /** Equal for accesses of one array that are a constant apart. */
  readonly base: string;
  readonly offset: number;
  /** What the element holds just before. */
  readonly old: Node;
  /** What the work item itself has stored there, if that is certain. */
  readonly forwarded: Node | undefined;
  readonly storedBy: Statement | undefined;
}

/** A deeper expression is unknown, which bounds every recursion over the graph. */
const MAX_DEPTH = 64;
/** How many stores to other elements a load looks past. */
const MAX_SKIPPED_STORES = 32;

const TRUE: Node = {
  id: -1,
  op: "constant",
  type: "bool",
  args: [],
  depth: 0,
  isKnown: true,
  isUniform: true,
  value: 1,
};
const FALSE: Node = { ...TRUE, id: -2, value: 0 };
/** The guard of what may or may not run. */
export const MAYBE: Node = {
  id: -3,
  op: "unknown",
  type: "bool",
  args: [],
  depth: 0,
  isKnown: false,
  isUniform: false,
};

export function reachableFrom(roots: Iterable<Node>): Set<Node> {
  const nodes = new Set(roots);
  for (const { args } of nodes) for (const arg of args) nodes.add(arg);
  return nodes;
}

/** Whether a node is the same in every trip of a loop, given the loop's `trip`. Older nodes are. */
export function isInvariant(node: Node, trip: Node): boolean {
  const isSteady = ({ id, op }: Node): boolean =>
    id < trip.id || (op !== "unknown" && op !== "trip" && op !== "carried");
  return [...reachableFrom([node])].every(isSteady);
}

/** The conditions that all hold where a guard does. */
export function conjunctsOf(guard: Node): Node[] {
  const nodes = new Set([guard]);
  for (const { op, args } of nodes) if (op === "and") for (const arg of args) nodes.add(arg);
  return [...nodes].filter(({ op }) => op !== "and");
}

/** Arrays that may overlap share their versions, which are kept as a variable's values are. */
function memoryOf(array: ArrayRef): number {
  return array.space === "global" ? -1 - array.group : array.id;
}

export class ValueGraph {
  readonly accesses: Access[] = [];
  /** The lengths that each subscript is checked against, anywhere. */
  readonly lengths = new MultiMap<Node, Node>();
  readonly #affine: Affine;
  readonly #nodes = new Map<string, Node>();
  readonly #temps = new Map<number, Node>();
  /** By the version of memory that it made, a store and the version before. */
  readonly #stores = new Map<Node, readonly [Access, Node]>();
  /** What variables hold, with a scope for each enclosing branch. */
  readonly #scopes = [new Map<number, Node>()];
  #guard = TRUE;
  #trips: readonly Node[] = [];
  #phase: Reference["phase"] = [0, 0];
  #barriers = 0;

  constructor(body: Body) {
    this.#affine = new Affine({ body }, "exact");
    this.#visit(body);
  }

  of(value: Value): Node {
    if (value.kind === "temp") return this.#temps.get(value.id)!;
    if (value.type === "bool") return value.value ? TRUE : FALSE;
    return this.#node("constant", value.type, [], Object.is(value.value, -0) ? "-0" : `${value.value}`, {
      value: value.value,
    });
  }

  #node(op: Node["op"], type: Type, args: Node[], name = "", fields?: Partial<Node>): Node {
    const key = `${op} ${type} ${args.map(({ id }) => id)} ${name}`;
    if (!this.#nodes.has(key)) {
      const id = this.#nodes.size;
      const depth = 1 + Math.max(0, ...args.map((arg) => arg.depth));
      const isKnown = op !== "unknown" && args.every((arg) => arg.isKnown);
      const isOpaque = op === "unknown" || depth > MAX_DEPTH || type === "b64" || (isReal(type) && !isKnown);
      const isUniform = op !== "trip" && args.every((arg) => arg.isUniform);
      const node = isOpaque ? { ...MAYBE, id, type } : { id, op, type, args, depth, isKnown, isUniform };
      this.#nodes.set(key, { ...node, ...fields });
    }
    return this.#nodes.get(key)!;
  }

  #fresh(op: Node["op"], type: Type, args: Node[] = []): Node {
    return this.#node(op, type, args, `#${this.#nodes.size}`);
  }

  #compute(op: Operator, type: Type, ...args: Node[]): Node {
    const [a, b, c] = args as [Node, Node, Node];
    if (op === "select" && b === c) return b;
    if (op === "select" && c === FALSE) return this.#compute("and", type, a, b);
    if (op === "select" && b === TRUE) return this.#compute("or", type, a, c);
    if (op === "not" && a.op === "not") return a.args[0]!;
    if (op === "not" && a.op === "or" && type === "bool")
      return this.#compute("and", type, ...a.args.map((arg) => this.#compute("not", type, arg)));
    if (op === "and" && (a === TRUE || a === FALSE)) return a === TRUE ? b : a;
    return this.#node(op, type, OPERATORS[op].commutative ? args.sort((x, y) => x.id - y.id) : args);
  }

  #read(id: number, type: Type): Node {
    return this.#scopes.findLast((scope) => scope.has(id))?.get(id) ?? this.#node("unknown", type, [], `$${id}`);
  }

  #write(id: number, node: Node): void {
    this.#scopes.at(-1)!.set(id, node);
  }

  #visit(body: Body): void {
    for (const statement of body) {
      const args = statement.args.map((arg) => this.of(arg));
      const node = this.#step(statement, args);
      if (node) this.#temps.set(statement.results[0]!.id, node);
    }
  }

  #step(statement: Statement, args: Node[]): Node | undefined {
    const type = statement.results[0]?.type ?? "bool";
    switch (statement.kind) {
      case "compute":
        return this.#compute(statement.op, type, ...args);
      case "math":
        return this.#node("unknown", type, args, statement.fn);
      case "input": {
        const { input } = statement;
        const isUniform = "param" in input || input.what === "extent";
        return this.#node("input", type, [], Object.values(input).join(), { input, isUniform });
      }
      case "get":
        return this.#read(statement.variable.id, type);
      case "load":
      case "store":
      case "atomic":
        return this.#access(statement, args[0]!);
      case "set":
        this.#write(statement.variable.id, args[0]!);
        break;
      case "if":
        this.#branch(statement, args[0]!);
        break;
      case "block":
      case "loop":
      case "for":
        this.#region(statement, args);
        break;
      case "bounds":
        this.lengths.add(args[0]!, args[1]!);
        break;
      case "barrier":
        this.#barriers++;
        this.#phase = [this.#barriers, this.#barriers];
        break;
      default:
        return statement.results.length > 0 ? this.#fresh("unknown", type) : undefined;
    }
    return undefined;
  }

  #access(statement: Access["statement"], index: Node): Node | undefined {
    const { array, args } = statement;
    const { terms, offset } = this.#affine.of(args[0]);
    const names = terms.map(({ atoms, coefficient }) => [
      coefficient,
      atoms.map((id) => this.#temps.get(id)!.id).sort(),
    ]);
    const base = `${array.id} ${names.sort().join(" ")}`;

    const latest = this.#read(memoryOf(array), "bool");
    let version = latest;
    for (let skipped = 0; skipped < MAX_SKIPPED_STORES; skipped++) {
      const [store, previous] = this.#stores.get(version) ?? [];
      if (store?.base !== base || store.offset === offset) break;
      version = previous!;
    }
    const [last] = this.#stores.get(version) ?? [];
    const isSame = last?.base === base && last.offset === offset && last.phase === this.#phase;
    const storedBy = isSame ? last.statement : undefined;
    const forwarded = storedBy && this.of(storedBy.args[1]!);
    const old = this.#node("unknown", wideTypeOfElement(array.element), [version], `${base} ${offset} ${this.#phase}`, {
      range: rangeOfType(ELEMENTS[array.element]),
    });
    const [guard, trips, phase] = [this.#guard, this.#trips, this.#phase];
    const access = { statement, index, guard, trips, phase, base, offset, old, forwarded, storedBy };
    this.accesses.push(access);
    if (statement.kind === "load") return old;

    const next = this.#fresh("unknown", "bool");
    this.#write(memoryOf(array), next);
    if (statement.kind === "atomic") return this.#fresh("unknown", old.type);
    this.#stores.set(next, [access, latest]);
    return undefined;
  }

  #branch(statement: StatementOf<"if">, condition: Node): void {
    const [guard, phase, barriers] = [this.#guard, this.#phase, this.#barriers];
    const arm = (body: Body, taken: Node) => {
      const entry = this.#compute("and", "bool", guard, taken);
      [this.#guard, this.#phase] = [entry, phase];
      this.#scopes.push(new Map());
      this.#visit(body);
      return { values: this.#scopes.pop()!, leaves: leaves(body), guard: this.#guard, isWhole: this.#guard === entry };
    };
    const [yes, no] = [arm(statement.yes, condition), arm(statement.no, this.#compute("not", "bool", condition))];
    for (const [id, { type }] of new Map([...yes.values, ...no.values])) {
      const [a, b] = [yes, no].map(({ values }) => values.get(id) ?? this.#read(id, type)) as [Node, Node];
      this.#write(id, yes.leaves ? b : no.leaves ? a : this.#compute("select", type, condition, a, b));
    }
    // A check of data is taken to pass, since the launch fails if it does not.
    if (isCheck(statement) && !condition.isKnown) this.#guard = guard;
    else if (yes.leaves || no.leaves) this.#guard = yes.leaves ? no.guard : yes.guard;
    else if (yes.isWhole && no.isWhole) this.#guard = guard;
    else this.#guard = this.#compute("and", "bool", guard, this.#compute("or", "bool", yes.guard, no.guard));
    this.#phase = this.#barriers === barriers ? phase : [phase[0], this.#barriers];
  }

  #region(statement: StatementOf<"block" | "loop" | "for">, [start, end, step]: Node[]): void {
    const [guard, trips, phase] = [this.#guard, this.#trips, this.#phase];
    const changed = new Map<number, Type>();
    const [exits, labels] = [new Set<number>(), new Set<number>()];
    let barriers = 0;
    walk(statement.body, (each) => {
      if (each.kind === "set") changed.set(each.variable.id, each.variable.type);
      if (each.kind === "store" || each.kind === "atomic") changed.set(memoryOf(each.array), "bool");
      if (each.kind === "exit" && !labels.has(each.label)) exits.add(each.label);
      if ("body" in each) labels.add(each.label);
      if (each.kind === "barrier") barriers++;
    });
    const require = (condition: Node): void => {
      this.#guard = this.#compute("and", "bool", this.#guard, condition);
    };

    const carried = new Map<number, Node>();
    if (statement.kind !== "block") {
      const trip = this.#fresh("trip", "i64");
      this.#trips = [...trips, trip];
      if (barriers > 0) this.#phase = [phase[0], this.#barriers + barriers];
      for (const [id, type] of changed) carried.set(id, this.#fresh("carried", type, [trip, this.#read(id, type)]));
      for (const [id, node] of carried) this.#write(id, node);
      // Only the first trip is certain to be made, and to be in the phase of the others' first.
      if (exits.size > 0 || barriers > 0) require(this.#fresh("carried", "bool", [trip, TRUE]));
      if (statement.kind === "for") {
        const induction = this.#compute("add", "i64", start!, this.#compute("mul", "i64", step!, trip));
        this.#temps.set(statement.results[0].id, induction);
        require(this.#compute("lt", "bool", ...(step!.value! < 0 ? [end!, induction] : [induction, end!])));
      }
    }
    this.#visit(statement.body);
    for (const [id, node] of carried) recogniseInduction(node, this.#read(id, node.type));

    for (const [id, type] of changed) this.#write(id, this.#fresh("unknown", type));
    [this.#guard, this.#trips, this.#phase] = [guard, trips, barriers > 0 ? [phase[0], this.#barriers] : phase];
    if ([...exits].some((label) => label !== statement.label)) require(this.#fresh("unknown", "bool"));
  }
}

/** Gives a carried value its step, if each trip adds something loop-invariant to it, as in a grid-stride loop. */
function recogniseInduction(carried: Node, next: Node): void {
  if (carried.op !== "carried" || next.op !== "add" || next.type !== "i64" || !next.args.includes(carried)) return;
  const step = next.args[1 - next.args.indexOf(carried)]!;
  if (isInvariant(step, carried.args[0]!)) carried.args.push(step);
}

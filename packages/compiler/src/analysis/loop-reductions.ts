/** Reduction recognition: finds the variables that a loop only accumulates into, so that its trips may be regrouped. */
import { isPure } from "../ir/effects.ts";
import { sameValue } from "../ir/fold.ts";
import type { LoopReduction, Operator, Statement, StatementOf, Value, Variable } from "../ir/types.ts";
import { bodiesOf, definitionsIn, walk } from "../ir/walk.ts";
import { localTo, type Mentions } from "./variables.ts";

type Loop = StatementOf<"loop" | "for">;

export interface Accumulation extends LoopReduction {
  /** The other variables that are given the running value, and are read after the loop. */
  readonly escapes: readonly Variable[];
  /** What it is combined with. */
  readonly terms: readonly Value[];
}

/** A value that is either the old one or another, by a `select` or by a join. */
interface Choice {
  readonly other: Value;
  /** Names the way to the other. */
  readonly path: string;
  /** It is the other just when this holds, if that is known. */
  readonly condition: Value | undefined;
  readonly statements: readonly Statement[];
}

/** How a trip changes a variable, if only under one innermost condition. `path` names the conditions around that. */
interface Replacement {
  readonly condition: Value;
  readonly value: Value;
  readonly path: string;
}

const ASSOCIATIVE: Partial<Record<Operator, LoopReduction["op"]>> = {
  add: "add",
  sub: "add",
  min: "min",
  max: "max",
  and: "and",
  or: "or",
  xor: "xor",
};

function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

export class LoopReductions {
  /** The variables that the loop sets, and that code outside it sets or reads. */
  readonly carried: readonly Variable[];
  readonly #isLocal: (variable: Variable) => boolean;
  readonly #definitions: ReadonlyMap<number, Statement>;
  /** By the id of a temp, or of a variable for its `get`s. */
  readonly #users = new Map<number, Statement[]>();
  readonly #sets = new Map<number, StatementOf<"set">[]>();
  readonly #parents = new Map<Statement, Statement>();
  readonly #loop: Loop;

  /** `inKernel` counts the mentions in the whole kernel. */
  constructor(loop: Loop, inKernel: Mentions) {
    this.#loop = loop;
    this.#definitions = definitionsIn(loop.body);
    this.#isLocal = localTo(loop.body, inKernel);
    walk([loop], (statement) => {
      for (const inner of bodiesOf(statement)) for (const child of inner) this.#parents.set(child, statement);
      for (const arg of statement.args) if (arg.kind === "temp") append(this.#users, arg.id, statement);
      if (statement.kind === "get") append(this.#users, statement.variable.id, statement);
      if (statement.kind === "set") append(this.#sets, statement.variable.id, statement);
    });
    this.carried = [...this.#sets.values()].map(([set]) => set!.variable).filter((each) => !this.#isLocal(each));
  }

  /** The variables that the loop only combines with other values, by one associative operator. */
  get accumulations(): Accumulation[] {
    return this.carried.flatMap((variable) => this.#accumulation(variable) ?? []);
  }

  #accumulation(variable: Variable): Accumulation | undefined {
    const holders = new Map([[variable.id, variable]]);
    const running = new Set<number>();
    const isRunning = (value: Value): boolean => value.kind === "temp" && running.has(value.id);
    const steps = new Set<StatementOf<"compute">>();
    const pending = [variable.id];
    for (const id of pending) {
      for (const user of this.#users.get(id) ?? []) {
        if (user.kind !== "get" && user.kind !== "set" && user.kind !== "compute") return undefined;
        if (user.kind === "compute" && user.op !== "select" && !ASSOCIATIVE[user.op]) return undefined;
        const next = user.kind === "set" ? user.variable : user.results[0];
        if (holders.has(next.id) || running.has(next.id)) continue;
        if (user.kind === "set") holders.set(next.id, user.variable);
        else running.add(next.id);
        if (user.kind === "compute") steps.add(user);
        pending.push(next.id);
      }
    }

    const combining = [...steps].filter(({ op }) => op !== "select");
    const op = combining[0] && ASSOCIATIVE[combining[0].op];
    const isLinear = ({ op: own, args }: StatementOf<"compute">): boolean => {
      const pattern = args.map((arg) => Number(isRunning(arg))).join("");
      if (own === "select") return pattern === "011";
      return ASSOCIATIVE[own] === op && (pattern === "10" || (pattern === "01" && own !== "sub"));
    };
    const escapes = [...holders.values()].slice(1).filter((each) => !this.#isLocal(each));
    const isNeverReset = [...holders.keys()].every((id) => this.#sets.get(id)!.every(({ args }) => isRunning(args[0])));
    if (!op || !isNeverReset || ![...steps].every(isLinear) || escapes.some(({ id }) => this.#users.has(id)))
      return undefined;
    return { variable, op, escapes, terms: combining.flatMap(({ args }) => args.filter((arg) => !isRunning(arg))) };
  }

  /** If the variable keeps the first least or greatest value, as in `if (d < best) { best = d; nearest = k }`. */
  selection(variable: Variable): LoopReduction | undefined {
    const known = new Set<Statement>();
    const own = this.#replacementOf(variable, known);
    const test = own?.condition.kind === "temp" ? this.#definitions.get(own.condition.id) : undefined;
    if (!own || test?.kind !== "compute" || test.op !== "lt") return undefined;
    const old = this.#users.get(variable.id)![0]!.results[0]!;
    const side = test.args.findIndex((arg) => sameValue(arg, old));
    if (side < 0 || !sameValue(test.args[1 - side]!, own.value)) return undefined;

    const companions = this.carried.filter((other) => {
      const statements = new Set<Statement>();
      if (other.id === variable.id || this.#replacementOf(other, statements)?.path !== own.path) return false;
      for (const statement of statements) known.add(statement);
      return true;
    });
    known.add(test);
    // Nothing else may see the running values, or depend on how often they are replaced.
    const isContained = (user: Statement): boolean =>
      user.kind === "if"
        ? bodiesOf(user).every((arm) => arm.every((each) => known.has(each) || isPure(each)))
        : known.has(user);
    const isChosen = (user: Statement, id: number): boolean =>
      user === test ? id === old.id : !this.#replacesWith(user, id, own.condition);
    for (const { results } of known) {
      const { id } = results[0] ?? {};
      if (id !== undefined && !(this.#users.get(id) ?? []).every((user) => isContained(user) && isChosen(user, id)))
        return undefined;
    }
    return { variable, op: side === 1 ? "min" : "max", companions };
  }

  /** Whether a statement gives the temp as the new value under the condition. */
  #replacesWith(user: Statement, id: number, condition: Value): boolean {
    const isIt = (value: Value | undefined): boolean => value?.kind === "temp" && value.id === id;
    if (user.kind === "compute") return sameValue(user.args[0]!, condition) && isIt(user.args[1]);
    const parent = this.#parents.get(user);
    return (
      user.kind === "set" && parent?.kind === "if" && sameValue(parent.args[0], condition) && parent.yes.includes(user)
    );
  }

  #replacementOf(variable: Variable, known: Set<Statement>): Replacement | undefined {
    const [gets, sets] = [this.#users.get(variable.id), this.#sets.get(variable.id)!];
    if (gets?.length !== 1 || sets.length !== 1) return undefined;
    const [get, set] = [gets[0]!, sets[0]!];
    if (this.#parents.get(get) !== this.#loop || this.#parents.get(set) !== this.#loop) return undefined;
    known.add(get).add(set);
    const within = (value: Value, path: string): Replacement | undefined => {
      const choice = this.#choiceOf(value, get.results[0]!);
      if (!choice) return undefined;
      for (const statement of choice.statements) known.add(statement);
      const [{ other, condition }, here] = [choice, `${path} ${choice.path}`];
      return within(other, here) ?? (condition && { condition, value: other, path: here });
    };
    return within(set.args[0], "");
  }

  #choiceOf(value: Value, old: Value): Choice | undefined {
    const definition = value.kind === "temp" ? this.#definitions.get(value.id) : undefined;
    if (definition?.kind === "compute" && definition.op === "select") {
      const [condition, yes, no] = definition.args as [Value, Value, Value];
      const keepsOnFalse = sameValue(no, old);
      if (condition.kind !== "temp" || keepsOnFalse === sameValue(yes, old)) return undefined;
      const path = `${condition.id}:${keepsOnFalse}`;
      return {
        other: keepsOnFalse ? yes : no,
        path,
        condition: keepsOnFalse ? condition : undefined,
        statements: [definition],
      };
    }
    if (definition?.kind !== "get" || !this.#isLocal(definition.variable)) return undefined;
    const sets = this.#sets.get(definition.variable.id)!;
    const [set, ...more] = sets.filter(({ args }) => !sameValue(args[0], old));
    if (!set || more.length > 0 || this.#users.get(definition.variable.id)!.length > 1) return undefined;
    const parent = this.#parents.get(set)!;
    const choice = { other: set.args[0], statements: [definition, ...sets] };
    if ("body" in parent) return { ...choice, path: `${parent.label}`, condition: undefined };
    const isInYes = parent.kind === "if" && parent.yes.includes(set);
    const isWhole = isInYes && sets.length === 2 && sets.some((each) => parent.no.includes(each));
    const [condition] = parent.args;
    return condition?.kind === "temp"
      ? { ...choice, path: `${condition.id}:${isInYes}`, condition: isWhole ? condition : undefined }
      : undefined;
  }
}

/**
 * Cancellation analysis: finds the real operations that feed each other, and which of them combine related terms. Two
 * terms are related if they have a factor in common, looking through roundings, masks, choices and variables: `x` and
 * `k * c` are, where `k` is `round(x / c)`. Every deliberate cancellation, and all that a compiler can factor, is such.
 */
import { isConvergent, writes } from "../ir/effects.ts";
import { isComparison } from "../ir/operators.ts";
import { isReal } from "../ir/scalar-types.ts";
import type { Body, Constant, Operator, Statement, StatementOf, Value } from "../ir/types.ts";

type Compute = StatementOf<"compute">;

export interface Operation {
  readonly statement: Compute;
  /** A `mulAdd` is a sum. A root counts as a quotient. */
  readonly kind: "sum" | "product" | "quotient";
  /** It is a sum of related terms. */
  cancels: boolean;
  /** Something multiplies its result by itself. */
  squared: boolean;
  /** One of its factors is extreme, or was made from bits, as those are that move a number into range or out of it. */
  rescales: boolean;
}

/** A result reaches an operand, with at most signs, choices and variables between. */
export interface Edge {
  readonly from: Operation;
  /** Undefined for a comparison, for what other threads get, and for memory that is read again. */
  readonly to: Operation | undefined;
  readonly role: "term" | "factor" | "divisor" | "radicand" | "comparand" | "other";
}

/** A value that is not looked into. Each visit to a statement makes a new one, so rounds of a loop are told apart. */
type Atom = number | string;

interface Form {
  /** The factors of all of its terms. */
  readonly terms: ReadonlySet<Atom>;
  /** What it gives to a product. A sum gives only itself, unless it cancels, and so is a part of its own terms. */
  readonly factors: ReadonlySet<Atom>;
  readonly sources: ReadonlySet<Operation>;
  readonly isScale?: boolean;
}

/** Of a longer set only the latest are kept, so that time stays linear. */
const MAX_ATOMS = 64;
const MAX_SOURCES = 16;
const MODEST_EXPONENT = 22;

const NONE: ReadonlySet<never> = new Set();
const UNKNOWN: Form = { terms: NONE, factors: NONE, sources: NONE };
/** Any two constant terms can be folded into one. */
const CONSTANT: Form = { ...UNKNOWN, terms: new Set(["constant"]) };

const KINDS: Partial<Record<Operator, Operation["kind"]>> = {
  ...{ add: "sum", sub: "sum", mulAdd: "sum" },
  ...{ mul: "product", div: "quotient", sqrt: "quotient" },
};
/** A compiler sees through these, as it does through variables. */
const TRANSPARENT: readonly Operator[] = ["neg", "abs", "min", "max", "select"];

function formOfConstant({ type, value }: Constant): Form {
  if (!isReal(type)) return UNKNOWN;
  return value !== 0 && Math.abs(Math.log2(Math.abs(value))) > MODEST_EXPONENT
    ? { ...CONSTANT, isScale: true }
    : CONSTANT;
}

function union(...sets: ReadonlySet<Atom>[]): ReadonlySet<Atom> {
  const atoms = new Set(sets.flatMap((set) => [...set]).reverse());
  return new Set([...atoms].slice(0, MAX_ATOMS).reverse());
}

function related(a: ReadonlySet<Atom>, b: ReadonlySet<Atom>): boolean {
  return [...a].some((atom) => b.has(atom));
}

export function findEdges(body: Body, isReadBack: (store: StatementOf<"store">) => boolean): Edge[] {
  const edges: Edge[] = [];
  const operations = new Map<Statement, Operation>();
  /** Of temps and variables. A variable has all that was set in it since its first `set`, which starts it afresh. */
  const forms = new Map<number, Form>();
  const firstSets = new Map<number, Statement>();
  let atoms = 0;

  const formOf = (value: Value): Form =>
    value.kind === "temp" ? (forms.get(value.id) ?? UNKNOWN) : formOfConstant(value);
  const newAtom = (): ReadonlySet<Atom> => new Set([atoms++]);

  function leaf(): Form {
    const own = newAtom();
    return { terms: own, factors: own, sources: NONE };
  }

  function connect(value: Value, to: Operation | undefined, role: Edge["role"]): void {
    for (const from of formOf(value).sources) edges.push({ from, to, role });
  }

  function merged(parts: readonly Form[]): Form {
    const sources = [...new Set(parts.flatMap((part) => [...part.sources]))];
    for (const from of sources.splice(0, sources.length - MAX_SOURCES)) {
      edges.push({ from, to: undefined, role: "other" });
    }
    return {
      terms: union(...parts.map(({ terms }) => terms)),
      factors: union(...parts.map(({ factors }) => factors)),
      sources: new Set(sources),
      isScale: parts.some(({ isScale }) => isScale),
    };
  }

  function product(args: readonly Value[], to: Operation): Omit<Form, "sources"> {
    const [a, b] = args;
    const first = to.statement.op === "sqrt" ? "radicand" : "other";
    for (const [at, arg] of args.entries())
      connect(arg, to, to.kind === "quotient" ? (at === 0 ? first : "divisor") : "factor");
    if (a?.kind === "temp" && b?.kind === "temp" && a.id === b.id) {
      for (const source of formOf(a).sources) source.squared = true;
    }
    to.rescales ||= args.some((arg) => formOf(arg).isScale);
    const factors = union(...args.map((arg) => formOf(arg).factors));
    const constants = args.flatMap((arg) => (arg.kind === "constant" ? `times ${Math.abs(arg.value)}` : []));
    return { terms: union(new Set(constants), factors), factors };
  }

  function arithmetic(operation: Operation): Form {
    const { op, args } = operation.statement;
    const sources = new Set([operation]);
    if (operation.kind !== "sum") return { ...product(args, operation), sources };
    const last = args.at(-1)!;
    const first = op === "mulAdd" ? product(args.slice(0, 2), operation) : formOf(args[0]!);
    for (const term of op === "mulAdd" ? [last] : args) connect(term, operation, "term");
    operation.cancels ||= related(first.terms, formOf(last).terms);
    const own = newAtom();
    const factors = operation.cancels ? union(first.factors, formOf(last).factors, own) : own;
    return { terms: union(first.terms, formOf(last).terms, own), factors, sources };
  }

  function compute(statement: Compute): Form {
    const { op, args, results } = statement;
    const real = isReal(results[0].type);
    // Doubles are emulated in integer arithmetic, which is exact in any grouping.
    const kind = results[0].type === "f32" ? KINDS[op] : undefined;
    if (kind !== undefined) {
      if (!operations.has(statement))
        operations.set(statement, { statement, kind, cancels: false, squared: false, rescales: false });
      return arithmetic(operations.get(statement)!);
    }
    const parts = args.map(formOf).filter((part) => part !== UNKNOWN);
    if (isComparison(op) && parts.length === 2) {
      // Related sides can be cancelled against each other, as in `x + y == x`.
      for (const arg of args)
        connect(arg, undefined, related(parts[0]!.terms, parts[1]!.terms) ? "other" : "comparand");
    }
    if (results[0].type === "bool") return UNKNOWN;
    const isCopy = op === "convert" && args[0]!.type === results[0].type;
    if (parts.length > 0 && (isCopy || TRANSPARENT.includes(op))) return merged(parts);
    if (parts.length === 0 && !real) return UNKNOWN;
    const made = parts.length === 0 ? leaf() : merged(parts.map((part) => ({ ...part, sources: NONE })));
    return { ...made, isScale: op === "bitcast" };
  }

  function step(statement: Statement): void {
    const { kind, args, results } = statement;
    if (kind === "compute") {
      forms.set(results[0].id, compute(statement));
    } else if (kind === "get") {
      forms.set(results[0].id, forms.get(statement.variable.id) ?? UNKNOWN);
    } else if (kind === "set") {
      // A constant that a variable starts with is still a value of its own to later rounds.
      const value =
        args[0].kind === "constant" && isReal(args[0].type) ? merged([formOf(args[0]), leaf()]) : formOf(args[0]);
      const { id } = statement.variable;
      if (!firstSets.has(id)) firstSets.set(id, statement);
      const earlier = firstSets.get(id) === statement ? UNKNOWN : (forms.get(id) ?? UNKNOWN);
      forms.set(id, earlier === UNKNOWN ? value : merged([earlier, value]));
    } else {
      const isUsedAgain =
        statement.kind === "store" ? isReadBack(statement) : isConvergent(statement) || writes(statement);
      if (isUsedAgain) for (const arg of args) connect(arg, undefined, "other");
      for (const { id, type } of results) if (isReal(type)) forms.set(id, leaf());
    }
  }

  /** A loop's second round meets what its first left in variables. The loops inside it have had both by then. */
  function visit(list: Body, again: boolean): void {
    for (const statement of list) {
      if (statement.kind === "if") for (const side of [statement.yes, statement.no]) visit(side, again);
      else if (!("body" in statement)) step(statement);
      else {
        visit(statement.body, again);
        if (statement.kind !== "block" && !again) visit(statement.body, true);
      }
    }
  }

  visit(body, false);
  return edges;
}

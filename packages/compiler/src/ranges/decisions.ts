/**
 * Turns ranges into decisions: which checks stay, which branches can go, and how wide each whole number must be. Widths
 * come from demanded bits: a sum whose upper half nothing needs is done in 32 bits, however large it is.
 */
import { isWord } from "../ir/scalar-types.ts";
import type { KernelIR, Operator, Statement, StatementOf, Type, Value } from "../ir/types.ts";
import { walk } from "../ir/walk.ts";
import { MAX_WHOLE } from "../limits.ts";
import { MultiMap } from "../multimap.ts";
import { analyse, itemsIn, lengthIn } from "./analyse.ts";
import type { Box } from "./box.ts";
import { exchangedRange, isWholeSum } from "./collectives.ts";
import { canOverflow } from "./environment.ts";
import { add, exactRange, hull, type Interval, interval, magnitude, RANGE_OF, within } from "./interval.ts";

export interface Decision {
  /** The type in which the statement takes its whole operands, or gives its whole result if it has no such operands. */
  type?: Type;
  /** The outcome of a condition or of an `if`. */
  known?: boolean;
  /** A bounds or overflow check stays. For a contribution, the host checks the sum. A loop may outlast one block of its sums. */
  check?: boolean;
  /** The sum of the contributions could wrap 64 bits. */
  split?: boolean;
  /** For an access, a type that holds the array's length. */
  length?: Type;
}

export interface Decisions {
  /** Statements that cannot be reached are absent. */
  readonly byStatement: ReadonlyMap<Statement, Decision>;
  /** Equal for decisions that give the same code. */
  readonly key: string;
  /** Counts what is left to slow the kernel down: checks and 64-bit operations. */
  readonly cost: number;
  readonly has64Bits: boolean;
}

/** Their low 32 bits depend only on the low 32 bits of their operands. */
const MODULAR = new Set<Operator>(["add", "sub", "mul", "neg", "select"]);

function typeFor(range: Interval): Type {
  return within(range, RANGE_OF.i32) ? "i32" : within(range, RANGE_OF.u32) ? "u32" : "i64";
}

/** Whether a statement is a whole operation that, on operands in these ranges, may pass 2^53. */
export function mayOverflow(ir: KernelIR, statement: Statement, args: readonly Interval[]): boolean {
  if (isWholeSum(statement)) return magnitude(exchangedRange(ir, statement, args[0]!)) >= MAX_WHOLE;
  if (statement.kind !== "compute") return false;
  const { op, results } = statement;
  return canOverflow(op, results[0].type) && magnitude(exactRange(op, "i64", args)) >= MAX_WHOLE;
}

export function decide(ir: KernelIR, box: Box, checked: boolean): Decisions {
  const { of, operands } = analyse(ir, box, { checked });
  const decisions = new Map<Statement, Decision>();
  /** By temp or variable id, the statements whose type depends on whether its upper bits are needed. */
  const adaptable = new MultiMap<number, Statement>();
  const items = itemsIn(ir, box);

  /** It starts at 32 bits, even if that loses the upper ones, and widens if something turns out to need them. */
  function adapts(id: number, statement: Statement): Decision {
    adaptable.add(id, statement);
    return { type: typeFor(of[id]!) === "u32" ? "u32" : "i32" };
  }

  function decideCompute(statement: StatementOf<"compute">, args: readonly Interval[]): Decision {
    const { op } = statement;
    const [result] = statement.results;
    const range = of[result.id]!;
    if (result.type === "bool" && range.lo === range.hi) return { known: range.lo === 1 };
    if (result.type === "i64" && MODULAR.has(op)) {
      return checked && mayOverflow(ir, statement, args) ? { type: "i64", check: true } : adapts(result.id, statement);
    }
    if (statement.args[0]!.type !== "i64") return {};
    if (op === "convert" && isWord(result.type)) return { type: result.type };
    if (op === "bitcast") return { type: "i64" };
    const all = args.reduce(hull, result.type === "i64" ? range : interval(0));
    // Unsigned division is the cheaper, and so is a shift with no sign to copy.
    const unsigned = (op === "div" || op === "rem" || op === "shr") && within(all, RANGE_OF.u32);
    // The least integer has no opposite, so its remainder by -1 is unspecified too.
    const mayNegate = op === "rem" && within(interval(-1), args[1]!);
    return { type: unsigned ? "u32" : typeFor(mayNegate ? hull(all, interval(-all.lo)) : all) };
  }

  function decideOne(statement: Statement, args: readonly Interval[]): Decision {
    const [first] = args;
    switch (statement.kind) {
      case "compute":
        return decideCompute(statement, args);
      case "if":
        return first!.lo === first!.hi ? { known: first!.lo === 1 } : {};
      case "for": {
        // Its type holds the bounds, and the step past the last trip.
        const [start, end, step] = args as [Interval, Interval, Interval];
        const type = typeFor([end, step, add(of[statement.results[0].id] ?? start, step)].reduce(hull, start));
        const trips = (step.lo > 0 ? end.hi - start.lo : end.lo - start.hi) / step.lo;
        return statement.sums ? { type, check: trips > statement.sums.block } : { type };
      }
      case "input":
      case "field":
        return statement.results[0].type === "i64" ? { type: typeFor(of[statement.results[0].id]!) } : {};
      case "get":
      case "set":
        return statement.variable.type === "i64" ? adapts(statement.variable.id, statement) : {};
      case "load":
      case "store":
      case "atomic": {
        const length = lengthIn(box, statement.array);
        if (checked && !statement.inBounds && !within(first!, interval(0, length.lo - 1)))
          return { type: typeFor(first!), check: true, length: typeFor(length) };
        return { type: typeFor(interval(0, Math.min(first!.hi, length.hi))) };
      }
      case "collective":
      case "shuffle": {
        const [result] = statement.results;
        if (result.type !== "i64") return {};
        if (checked && mayOverflow(ir, statement, args)) return { type: "i64", check: true };
        const isModular = statement.kind === "shuffle" || statement.op === "add";
        return isModular ? adapts(result.id, statement) : { type: typeFor(first!) };
      }
      case "bounds":
        return args[2]!.lo === 1 ? { known: true } : { type: typeFor(first!), check: true, length: typeFor(args[1]!) };
      case "contribute": {
        if (statement.args[0].type !== "i64") return {};
        const most = magnitude(first!) * items;
        return { type: typeFor(first!), check: most >= MAX_WHOLE, split: most >= 2 ** 62 };
      }
      default:
        return {};
    }
  }

  const variableOf = new Map<number, number>();
  for (const [statement, args] of operands) {
    decisions.set(statement, decideOne(statement, args));
    if (statement.kind === "get") variableOf.set(statement.results[0].id, statement.variable.id);
  }
  const wide = [...decisions].filter(([, { type }]) => type === "i64").map(([statement]) => statement);
  const demandUpperBits = (value: Value): void => {
    if (value.kind !== "temp" || value.type !== "i64") return;
    const id = variableOf.get(value.id) ?? value.id;
    if (typeFor(of[id]!) !== "i64") return;
    for (const statement of adaptable.all(id)) {
      decisions.get(statement)!.type = "i64";
      wide.push(statement);
    }
    adaptable.delete(id);
  };
  for (const [statement, { length }] of decisions) {
    if (statement.kind === "bounds" && length === "i64") demandUpperBits(statement.args[1]);
  }
  for (const statement of wide) statement.args.forEach(demandUpperBits);

  let [key, cost] = ["", 0];
  // A statement that cannot be reached has a place in the key too, or two loops that make no trip by turns would look alike.
  walk(ir.body, (statement) => {
    const decision = decisions.get(statement);
    key += decision ? `${[decision.type, decision.known, decision.check, decision.split, decision.length]};` : "-";
    cost += Number(decision?.type === "i64") + Number(decision?.check ?? 0);
  });
  return { byStatement: decisions, key, cost, has64Bits: wide.length > 0 };
}

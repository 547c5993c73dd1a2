/**
 * Decides whether a thread should run several work items side by side. That keeps more loads in flight, lets
 * neighbouring accesses join into wide ones, and does once what the items have in common.
 */
import { elementBytes } from "@offload-ts/core/plugin";
import type { Builder } from "../ir/builder.ts";
import { isReal } from "../ir/operators.ts";
import type { Body, GlobalArray, Input, KernelIR, Statement, Value } from "../ir/types.ts";
import { contains, walk } from "../ir/walk.ts";
import { type Divergence, divergence } from "../passes/divergence.ts";
import { alignedRuns } from "./aligned-runs.ts";
import { findGuesses, withGuesses } from "./guesses.ts";
import { sortStatements } from "./parting.ts";
import { Sums } from "./sums.ts";

type Access = Statement & { kind: "load" | "store"; array: GlobalArray };

const MAX_ITEMS = 4;
/** A longer body has work enough for one thread, and its copies would cost registers and compile time. */
const MAX_STATEMENTS = 250;

export interface SideBySide {
  readonly items: number;
  /** A thread's items are neighbours. Otherwise they lie a subgroup's width apart, so that each access still coalesces. */
  readonly adjacent: boolean;
  /** The kernel's body, in which each guessed condition is replaced by a temp that no statement defines. */
  readonly body: Body;
  /** By the id of that temp: the condition, on which the items are expected to agree. */
  readonly guesses: ReadonlyMap<number, Value>;
  /** What differs between a thread's items, given that they do agree. */
  readonly divergence: Divergence;
  /** The loads and stores that all items make as one access. */
  readonly joined: ReadonlySet<Statement>;
}

export function planSideBySide(builder: Builder, ir: KernelIR, accessBytes: number): SideBySide | undefined {
  let statements = 0;
  walk(ir.body, () => statements++);
  if (statements > MAX_STATEMENTS || ir.arrays.some((array) => array.space === "private")) return undefined;
  if (contains(ir.body, (statement) => statement.kind === "log")) return undefined;

  const isFastest = (input: Input): boolean => input.what === "index" && input.axis === ir.rank - 1;
  const { body, guesses } = withGuesses(builder, ir.body, findGuesses(builder, ir.body, isFastest));
  const differences = divergence({ body }, isFastest);
  const { together, apart } = sortStatements(body, differences);
  // Uneven loops run in turn, so a thread with several of them only holds up its subgroup for longer.
  if (contains(apart, (statement) => statement.kind === "loop")) return undefined;
  // A loop that divides or takes roots is bound by them, so more items would only cost registers.
  const isSlow = (each: Statement): boolean =>
    each.kind === "compute" &&
    (each.op === "div" || each.op === "sqrt") &&
    isReal(each.results[0].type) &&
    differences.varies(each.results[0]);
  if (contains(body, (each) => each.kind === "loop" && contains(each.body, isSlow))) return undefined;

  // They may all leave for the same place before they part, but the first to get there would take the others along.
  const shared = new Set(together.flatMap((statement) => ("body" in statement ? [statement.label] : [])));
  if (contains(apart, (statement) => statement.kind === "exit" && shared.has(statement.label))) return undefined;

  const isOwnAccess = (statement: Statement): statement is Access =>
    (statement.kind === "load" || statement.kind === "store") &&
    statement.array.space === "global" &&
    differences.varies(statement.args[0]);
  const accesses = together.filter(isOwnAccess);
  if (accesses.length === 0) return undefined;

  const plan = { body, guesses, divergence: differences };
  const runs = alignedRuns({ ...ir, body }, differences, isFastest, MAX_ITEMS);
  const joined = accesses.filter(({ args }) => runs.steps(args[0]) && runs.aligned(args[0]));
  const items = Math.min(MAX_ITEMS, accessBytes / Math.max(...joined.map(({ array }) => elementBytes(array.element))));
  const strided = { ...plan, items: MAX_ITEMS, adjacent: false, joined: new Set<Statement>() };
  if (!ir.aligned || joined.length === 0 || items < 2) return strided;

  const sums = new Sums({ body });
  const rowOf = ({ array, args }: Access): string => `${array.id} ${sums.of(args[0]).key}`;
  const rows = new Set(joined.filter(({ array }) => array.readOnly).map(rowOf));
  // With neighbouring items, an access that is not joined skips memory. A subgroup's bytes still lie in one line of
  // the cache, and what lies beside a joined load is mostly in it already.
  const isHarmless = (access: Access): boolean =>
    !runs.follows(access.args[0]) || (access.kind === "load" && elementBytes(access.array.element) === 1);
  const others = accesses.filter((access) => !joined.includes(access) && !rows.has(rowOf(access)));
  if (!others.every(isHarmless) || contains(apart, (each) => isOwnAccess(each) && !isHarmless(each))) return strided;
  return { ...plan, items, adjacent: true, joined: new Set(joined) };
}

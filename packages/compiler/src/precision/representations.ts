/**
 * Representation selection: which numbers of a kernel are integers, which f32 and which f64. It may change a result's
 * last bits, so it depends only on the orders of magnitude of a launch's own values, and never on earlier launches.
 */
import type { LaunchFacts } from "@offload-ts/core/internal";
import type { Dim3, Param } from "@offload-ts/core/plugin";
import type { Lowered } from "../frontend/lower.ts";
import { positionKey, type Statement, type Value } from "../ir/types.ts";
import { contains } from "../ir/walk.ts";
import { needsF64 } from "../limits.ts";
import { analyse, type Box } from "../ranges/analyse.ts";
import { EVERYTHING, type Interval, interval, meet, negate } from "../ranges/interval.ts";
import { canOverflow } from "../ranges/knowledge.ts";
import type { Narrowed } from "../ranges/narrow.ts";
import { mayOverflow } from "../ranges/plan.ts";
import { limitsOf } from "../variants.ts";
import { choosePrecision } from "./choose.ts";
import { demote } from "./demote.ts";

const MAX_REMEMBERED = 1024;
/** After this many readings that each found more overflow, all arithmetic that could have it is rounded. */
const MAX_READINGS = 6;
/** The order of NaN, an infinity, and a constant that needs f64. */
const BEYOND = 2000;

/** 0 for 0, 1 for a size up to 1, and n + 1 for one up to 2^n, with the value's sign. */
export function orderOf(value: number): number {
  if (!Number.isFinite(value) || needsF64(value)) return BEYOND;
  const size = Math.abs(value);
  return (
    Math.sign(value) *
    (size <= 2 ** 32 ? 33 - Math.clz32(Math.max(Math.ceil(size) - 1, 0)) : Math.ceil(Math.log2(size)) + 2)
  );
}

function rangeOfOrder(order: number): Interval {
  if (order === BEYOND) return EVERYTHING;
  if (order < 0) return negate(rangeOfOrder(-order));
  return order <= 1 ? interval(0, order) : interval(2 ** (Math.min(order, 33) - 2), 2 ** (order - 1));
}

export class Representations {
  readonly params: readonly Param[];
  readonly threads: Dim3 | undefined;
  readonly #lowered: Lowered;
  readonly #checked: boolean;
  readonly #lower: (rounded: ReadonlySet<string>) => Lowered;
  /** The parameters whose values can matter; undefined where there is nothing to choose. */
  readonly relevant: readonly boolean[] | undefined;
  readonly #byOrders = new Map<string, Narrowed>();
  readonly #byRounded = new Map<string, Lowered>();
  readonly #byChoice = new Map<string, Narrowed>();

  /** `lower` reads the kernel again, with the whole arithmetic at those positions in f64. */
  constructor(lowered: Lowered, checked: boolean, lower: (rounded: ReadonlySet<string>) => Lowered) {
    const { body, real, params } = lowered.ir;
    [this.params, this.#lowered, this.#checked, this.#lower] = [params, lowered, checked, lower];
    this.threads = lowered.ir.threads;
    const hasChoice = real === "f64" || hasDoubles(lowered) || contains(body, (each) => this.#mayRound(lowered, each));
    const matters = ({ array, type }: Param): boolean =>
      array || type === "i32" || type === "u32" || (type === "f64" && real === "f32");
    this.relevant = hasChoice ? params.map(matters) : undefined;
  }

  forLaunch({ range, values }: LaunchFacts): Narrowed {
    const { relevant } = this;
    if (!relevant) return this.#lowered;
    const [extents, orders] = [range.map(orderOf), values.map((value, at) => (relevant[at] ? orderOf(value) : BEYOND))];
    const key = String.fromCharCode(...extents, ...orders);
    let chosen = this.#byOrders.get(key);
    if (chosen) return chosen;
    chosen = this.forBox({
      range: extents.map(rangeOfOrder),
      values: orders.map((order, at) => meet(rangeOfOrder(order), limitsOf(this.params[at]!))!),
    });
    if (this.#byOrders.size === MAX_REMEMBERED) this.#byOrders.clear();
    this.#byOrders.set(key, chosen);
    return chosen;
  }

  /** One object for each distinct choice. */
  forBox(box: Box): Narrowed {
    if (!this.relevant) return this.#lowered;
    const [roundedKey, lowered] = this.#withOverflowRounded(box);
    if (!hasDoubles(lowered)) return lowered;
    const precision = choosePrecision(lowered, box, this.#checked);
    const key = `${roundedKey} ${precision.key}`;
    if (!this.#byChoice.has(key)) this.#byChoice.set(key, demote(lowered, precision, this.#checked));
    return this.#byChoice.get(key)!;
  }

  /** Names a choice, as every reading of the kernel would. */
  keyOf(chosen: Narrowed): string {
    return [...this.#byChoice, ...this.#byRounded].find(([, each]) => each === chosen)?.[0] ?? "";
  }

  #mayRound({ ir, outerArithmetic }: Lowered, statement: Statement): boolean {
    const isArithmetic = statement.kind === "compute" && canOverflow(statement.op, statement.results[0].type);
    return isArithmetic && (ir.real === "f64" || outerArithmetic.has(positionKey(statement.at)));
  }

  /** Whole arithmetic that may pass 2^53 becomes f64 where it is to round there, and so does all that follows from it. */
  #withOverflowRounded(box: Box): [key: string, lowered: Lowered] {
    const rounded = new Set<string>();
    let [key, lowered] = ["", this.#lowered];
    for (let reading = 1; contains(lowered.ir.body, (each) => this.#mayRound(lowered, each)); reading++) {
      const before = rounded.size;
      for (const [statement, ranges] of analyse(lowered.ir, box, { checked: this.#checked }).operands) {
        const isAtRisk = statement.kind === "compute" && (reading > MAX_READINGS || mayOverflow(statement, ranges));
        if (isAtRisk && this.#mayRound(lowered, statement)) rounded.add(positionKey(statement.at));
      }
      if (rounded.size === before) break;
      key = [...rounded].sort().join();
      lowered = this.#byRounded.get(key) ?? this.#lower(new Set(rounded));
      this.#byRounded.set(key, lowered);
    }
    return [key, lowered];
  }
}

function hasDoubles({ ir }: Narrowed): boolean {
  const isDouble = ({ type }: Value): boolean => type === "f64";
  return ir.real === "f32" && contains(ir.body, ({ args, results }) => args.some(isDouble) || results.some(isDouble));
}

/**
 * Representation selection: which numbers of a kernel are integers, which f32 and which f64. It may change a result's
 * last bits, so it depends only on the orders of magnitude of a launch's own values, and never on earlier launches.
 */
import type { LaunchFacts } from "@offload-ts/core/internal";
import type { PrecisionKey } from "../coverage.ts";
import type { Lowered } from "../frontend/lower.ts";
import { positionKey, type Statement, type Value } from "../ir/types.ts";
import { contains, walkInLoops } from "../ir/walk.ts";
import type { KernelModule } from "../kernel-module.ts";
import { analyse } from "../ranges/analyse.ts";
import type { Box } from "../ranges/box.ts";
import { isWholeSum } from "../ranges/collectives.ts";
import { mayOverflow } from "../ranges/decisions.ts";
import { canOverflow } from "../ranges/environment.ts";
import { choosePrecision } from "./choose.ts";
import { demote } from "./demote.ts";
import {
  boxOfMagnitudes,
  coarseMagnitudes,
  fineMagnitudes,
  type Groups,
  groupsOf,
  keyOfMagnitudes,
  leastMagnitudes,
  type Magnitudes,
} from "./magnitudes.ts";

/** After this many readings that each found more overflow, all arithmetic that could have it is rounded. */
const MAX_READINGS = 6;

interface Choice {
  /** The same in every thread. */
  readonly name: string;
  /** How many operations it leaves in f64. */
  readonly cost: number;
  /** How many statements inside loops it leaves in f64. */
  readonly costInLoops: number;
  build(): KernelModule;
}

export class Representations {
  readonly lowered: Lowered;
  /** Undefined where there is nothing to choose. */
  readonly groups: Groups | undefined;
  readonly #checked: boolean;
  readonly #lower: (rounded: ReadonlySet<string>) => Lowered;
  readonly #byMagnitudes = new Map<string, Choice>();
  readonly #byRounded = new Map<string, Lowered>();
  readonly #modules = new Map<string, KernelModule>();

  /** `lower` reads the kernel again, with the whole arithmetic at those positions in f64. */
  constructor(lowered: Lowered, checked: boolean, lower: (rounded: ReadonlySet<string>) => Lowered) {
    [this.lowered, this.#checked, this.#lower] = [lowered, checked, lower];
    const { body, real, params } = lowered.ir;
    const hasChoice = hasDoubles(lowered) || contains(body, (each) => mayRound(lowered, each));
    this.groups = hasChoice ? groupsOf(params, real) : undefined;
  }

  /**
   * Coarse magnitudes decide, which keeps the choices few. A launch's fine ones are looked at only where the coarse ones
   * need more f64 than a small launch does, and are followed only if they spare all of that, or some inside a loop.
   */
  forLaunch(launch: LaunchFacts): PrecisionKey & { module: KernelModule } {
    const { groups } = this;
    if (!groups) return { name: "", magnitudes: "", module: this.lowered };
    const isLeast = ({ cost }: Choice): boolean => cost === 0 || cost <= this.#remembered(leastMagnitudes(groups)).cost;
    const fine = fineMagnitudes(groups, launch);
    const coarse = coarseMagnitudes(groups, fine, launch.rank);
    const usual = this.#remembered(coarse);
    const own = isLeast(usual) ? undefined : this.#choose(boxOfMagnitudes(this.lowered.ir.params, fine));
    const choice = own && (isLeast(own) || own.costInLoops < usual.costInLoops) ? own : usual;
    return { name: choice.name, magnitudes: keyOfMagnitudes(own ? fine : coarse), module: this.#moduleOf(choice) };
  }

  /** One object for each distinct choice. */
  forBox(box: Box): KernelModule {
    return this.groups ? this.#moduleOf(this.#choose(box)) : this.lowered;
  }

  #moduleOf({ name, build }: Choice): KernelModule {
    if (!this.#modules.has(name)) this.#modules.set(name, build());
    return this.#modules.get(name)!;
  }

  #remembered(magnitudes: Magnitudes): Choice {
    const key = keyOfMagnitudes(magnitudes);
    const choice = this.#byMagnitudes.get(key) ?? this.#choose(boxOfMagnitudes(this.lowered.ir.params, magnitudes));
    this.#byMagnitudes.set(key, choice);
    return choice;
  }

  #choose(box: Box): Choice {
    const { name, cost, lowered } = this.#withOverflowRounded(box);
    const precision = hasDoubles(lowered) ? choosePrecision(lowered, box, this.#checked) : undefined;
    let costInLoops = 0;
    walkInLoops(lowered.ir.body, ({ results: [result] }, depth) => {
      if (depth > 0 && result?.type === "f64" && precision?.wide.has(result.id) !== false) costInLoops++;
    });
    if (!precision) return { name, cost, costInLoops, build: () => lowered };
    return {
      name: `${name} ${precision.key}`,
      cost: cost + precision.wide.size + precision.wideSinks.size,
      costInLoops,
      build: () => demote(lowered, precision, this.#checked),
    };
  }

  /** Whole arithmetic that may pass 2^53 becomes f64 where it is to round there, and so does all that follows from it. */
  #withOverflowRounded(box: Box): { name: string; cost: number; lowered: Lowered } {
    const rounded = new Set<string>();
    let [name, lowered] = ["", this.lowered];
    for (let reading = 1; contains(lowered.ir.body, (each) => mayRound(lowered, each)); reading++) {
      const before = rounded.size;
      for (const [statement, ranges] of analyse(lowered.ir, box, { checked: this.#checked }).operands) {
        const isAtRisk = reading > MAX_READINGS || mayOverflow(lowered.ir, statement, ranges);
        if (isAtRisk && mayRound(lowered, statement)) rounded.add(positionKey(statement.at));
      }
      if (rounded.size === before) break;
      name = [...rounded].sort().join();
      lowered = this.#byRounded.get(name) ?? this.#lower(new Set(rounded));
      this.#byRounded.set(name, lowered);
    }
    return { name, cost: rounded.size, lowered };
  }
}

function mayRound({ ir, outerArithmetic }: Lowered, statement: Statement): boolean {
  const isArithmetic =
    statement.kind === "compute" ? canOverflow(statement.op, statement.results[0].type) : isWholeSum(statement);
  return isArithmetic && (ir.real === "f64" || outerArithmetic.has(positionKey(statement.at)));
}

function hasDoubles({ ir }: KernelModule): boolean {
  const isDouble = ({ type }: Value): boolean => type === "f64";
  return ir.real === "f32" && contains(ir.body, ({ args, results }) => args.some(isDouble) || results.some(isDouble));
}

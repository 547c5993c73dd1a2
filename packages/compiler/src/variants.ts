/**
 * Value specialisation. Range analysis runs on a launch's own sizes, so a check is gone whenever it could have been tested
 * before the launch, and launches that lead to the same decisions share one program. As with an inline cache, a kernel
 * that keeps missing is generalised: from exact boxes, to widened ones, to one that covers its whole family. Only
 * where the choice of a program could change a result is it made from the launch alone.
 */
import type { LaunchFacts } from "@offload-ts/core/internal";
import type { Param, Program } from "@offload-ts/core/plugin";
import { type Classifier, type Coverage, CoverageTable, familyOf, keyOfFamily } from "./coverage.ts";
import { isReal } from "./ir/scalar-types.ts";
import type { KernelIR } from "./ir/types.ts";
import type { KernelModule } from "./kernel-module.ts";
import { MAX_WHOLE } from "./limits.ts";
import { forDecisions, forFamily } from "./pipeline/shared.ts";
import type { Representations } from "./precision/representations.ts";
import { makeProgram } from "./program.ts";
import {
  type Box,
  boxOfLaunch,
  covers,
  generalBox,
  isSize,
  limitsOf,
  sidesOf,
  THRESHOLDS,
  USUAL_SIZE,
  widenBoxes,
} from "./ranges/box.ts";
import { type Decisions, decide } from "./ranges/decisions.ts";
import { type Interval, interval, within } from "./ranges/interval.ts";
import { traitsOf, withOffers } from "./schedule/offer.ts";

/** With this many programs, a kernel gets no more for exact boxes; and with this many, none for widened ones. */
const MAX_EXACT_PROGRAMS = 5;
const MAX_WIDENED_PROGRAMS = 6;
/** With this many boxes, a family gets no more exact ones, even for a program that it has: each costs an analysis. */
const MAX_EXACT_BOXES = 32;

export interface Variant {
  /** Names the program, as every thread would. */
  readonly key: string;
  readonly module: KernelModule;
  readonly program: Program;
}

interface Candidate {
  readonly box: Box;
  readonly decisions: Decisions;
  readonly key: string;
}

type Analyser = (box: Box) => Candidate;

/** Whether the last bits of a result depend on how a backend groups work, which it chooses for each program. */
function isRegrouped({ outputs }: KernelModule): boolean {
  return outputs.some(({ op, type }) => isReal(type) && (op === "add" || op === "mul"));
}

/**
 * Widens the box that is nearest the launch's, as when only a count of time steps has changed. Values that have not
 * changed are thresholds too, so that a row number stops at the last row.
 */
function extrapolate({ params }: KernelIR, boxes: readonly Box[], exact: Box): Box {
  const sides = sidesOf(exact);
  const misses = (box: Box): number => sidesOf(box).filter((side, at) => !within(sides[at]!, side)).length;
  const nearest = boxes.reduce((best, box) => (misses(box) <= misses(best) ? box : best));
  const fixed = sidesOf(nearest).filter((side, at) => within(side, sides[at]!));
  return widenBoxes(params, [nearest, exact], [...THRESHOLDS, ...fixed.map(({ hi }) => hi - 1)]);
}

export class Specialiser {
  readonly #representations: Representations;
  readonly #classifier: Classifier;
  readonly #checked: boolean;
  readonly #table: CoverageTable<Variant>;
  readonly #families = new Map<string, KernelModule>();
  readonly #variants = new Map<string, Variant>();

  constructor(representations: Representations, classifier: Classifier, checked: boolean) {
    this.#representations = representations;
    this.#classifier = classifier;
    this.#checked = checked;
    this.#table = new CoverageTable(classifier);
  }

  programFor(launch: LaunchFacts): Program {
    return (this.#table.lookUp(launch) ?? this.cover(launch).variant).program;
  }

  /** The launch's program, and the other launches that it serves. */
  cover(launch: LaunchFacts): { variant: Variant; coverage: Coverage } {
    const { module, ...precision } = this.#representations.forLaunch(launch);
    const facts = familyOf(this.#classifier, launch);
    const family = keyOfFamily(precision.name, facts);
    if (!this.#families.has(family)) this.#families.set(family, forFamily(module, facts, this.#checked));
    const { box, value: variant } = this.#table.find(family, launch) ?? this.#specialise(family, launch);
    const coverage = { precision, family, box };
    this.#table.add(launch, coverage, variant);
    return { variant, coverage };
  }

  #specialise(family: string, launch: LaunchFacts): { box: Box; value: Variant } {
    const wide = this.#families.get(family)!;
    const analysed = (box: Box): Candidate => {
      const decisions = decide(wide.ir, box, this.#checked);
      return { box, decisions, key: `${family}|${decisions.key}` };
    };
    const { box, decisions, key } = isRegrouped(wide)
      ? this.#byLaunchAlone(analysed, wide.ir, launch)
      : this.#byHistory(analysed, wide.ir, launch, this.#table.boxesOf(family));
    if (!this.#variants.has(key)) {
      const module = forDecisions(wide, decisions);
      const program = withOffers(this.#classifier, traitsOf(module.ir), (schedule) =>
        makeProgram(schedule ? { ...module, ir: { ...module.ir, schedule } } : module),
      );
      this.#variants.set(key, { key, module, program });
    }
    return { box, value: this.#variants.get(key)! };
  }

  /**
   * Scalars other than pitches are left open where that costs nothing, so that a count of steps needs no analysis; and
   * where they need 64 bits anyway, since each mix of widths would be another program.
   */
  #byLaunchAlone(analysed: Analyser, { params }: KernelIR, launch: LaunchFacts): Candidate {
    const exact = boxOfLaunch(params, launch);
    const isOpen = (at: number): boolean =>
      isSize(params[at]!) && !params[at]!.array && !this.#classifier.pitches.includes(at);
    const opened = (range: (param: Param) => Interval): Box => ({
      range: exact.range,
      values: exact.values.map((side, at) => (isOpen(at) ? range(params[at]!) : side)),
    });
    const usual = opened(() => interval(0, USUAL_SIZE));
    const free = covers(usual, launch) ? analysed(usual) : undefined;
    if (free?.decisions.cost === 0) return free;
    const own = analysed(exact);
    return own.decisions.has64Bits ? { ...analysed(opened(limitsOf)), box: exact } : own;
  }

  #byHistory(analysed: Analyser, ir: KernelIR, launch: LaunchFacts, boxes: readonly Box[]): Candidate {
    const isAffordable = ({ key }: Candidate, limit: number): boolean =>
      this.#variants.has(key) || this.#variants.size < limit;
    const exact = boxOfLaunch(ir.params, launch);

    const own = boxes.length < MAX_EXACT_BOXES ? analysed(exact) : undefined;
    if (own && isAffordable(own, MAX_EXACT_PROGRAMS)) {
      if (boxes.length === 0) return own;
      // A wider box spares later launches the analysis. It must cost no speed, nor a program unless values keep changing.
      const wider = analysed(extrapolate(ir, boxes, exact));
      const isFree = wider.decisions.cost <= own.decisions.cost;
      return isFree && isAffordable(wider, boxes.length > 2 ? MAX_EXACT_PROGRAMS : 0) ? wider : own;
    }
    const widened = analysed(widenBoxes(ir.params, [...boxes, exact], THRESHOLDS));
    if (isAffordable(widened, MAX_WIDENED_PROGRAMS)) return widened;
    const usual = generalBox(ir.params, launch.rank, USUAL_SIZE);
    return analysed(covers(usual, launch) ? usual : generalBox(ir.params, launch.rank, MAX_WHOLE));
  }
}

/** A kernel with one set of outer values, from its text to the program for each launch. */

import { checkAxes, checkDisjoint, type LaunchFacts, type Variant } from "@offload-ts/core/internal";
import { type Access, type Dim3, OffloadError, type Param, type Program } from "@offload-ts/core/plugin";
import { variantsOf } from "./ahead-of-time.ts";
import { summarise } from "./analysis/dependences.ts";
import { pitchesOf } from "./analysis/pitches.ts";
import type { Classifier } from "./coverage.ts";
import type { Settings } from "./definition.ts";
import { codeFrame, Problem } from "./diagnostics.ts";
import { LoweringState } from "./frontend/context.ts";
import { type Lowered, lowerKernel } from "./frontend/lower.ts";
import { blameTransform } from "./frontend/transforms.ts";
import { Captures } from "./outer/capture.ts";
import type { Carrier } from "./outer/carriers.ts";
import { Guard } from "./outer/guard.ts";
import { usesOf } from "./outer/uses.ts";
import { placeArrays } from "./passes/aliases.ts";
import { raiseCountedLoops } from "./passes/counted-loops.ts";
import { checkExpandedSize } from "./passes/expand-math.ts";
import { Representations } from "./precision/representations.ts";
import { accessOf } from "./program.ts";
import { nestOf } from "./schedule/nest.ts";
import { Specialiser } from "./variants.ts";

export class Compilation {
  readonly name: string;
  readonly threads: Dim3 | undefined;
  /** The user's, and then those for outer values. */
  readonly params: readonly Param[];
  readonly captures: Captures;
  readonly guard: Guard;
  /** The message for a body outside the language. */
  readonly failure: string | undefined;
  readonly axes: Lowered["axes"] = 1;
  /** The most that any launch does with each parameter. Undefined after a failure. */
  readonly access: readonly Access[] | undefined;
  /** Undefined after a failure. */
  readonly classifier: Classifier | undefined;
  readonly #disjoint: Lowered["disjoint"] = [];
  readonly #settings: Settings;
  readonly #representations: Representations | undefined;
  readonly #specialiser: Specialiser | undefined;

  /** The outer values at the paths in `changing` become arguments. */
  constructor(settings: Settings, changing?: ReadonlyMap<string, Carrier>) {
    const { name, threads, params, body, uses, checked } = settings;
    [this.name, this.threads, this.#settings] = [name, threads, settings];
    this.captures = new Captures(body, usesOf(body, uses), changing);
    this.guard = new Guard(this.captures);
    try {
      const lowered = this.#lower(undefined);
      this.axes = lowered.axes;
      this.#disjoint = lowered.disjoint;
      this.access = accessOf(lowered.ir.body, lowered.ir.params);
      this.#representations = new Representations(lowered, checked, (rounded) => this.#lower(rounded));
      const raised = raiseCountedLoops(placeArrays(lowered.ir, undefined), checked);
      const [dependences, nest] = [summarise(raised, checked, settings.declarations), nestOf(raised)];
      this.classifier = {
        pitches: pitchesOf(lowered.ir),
        groups: this.#representations.groups,
        dependences,
        nest,
        checked,
      };
      this.#specialiser = new Specialiser(this.#representations, this.classifier, checked);
    } catch (error) {
      if (!(error instanceof OffloadError && error.code === "COMPILE")) throw error;
      this.failure = error.message;
    }
    this.captures.seal();
    this.params = [...params, ...this.captures.arguments.map(({ param }) => param)];
  }

  specialise(facts: LaunchFacts): Program {
    return this.specialiserFor(facts).programFor(facts);
  }

  /** Throws unless the kernel can be launched so. */
  specialiserFor(facts: LaunchFacts): Specialiser {
    this.#throwIfFailed();
    checkAxes(this.name, this.axes, facts);
    checkDisjoint(this.name, this.params, this.#disjoint, facts);
    return this.#specialiser!;
  }

  variants(): Variant[] {
    this.#throwIfFailed();
    const variants = variantsOf(this.#representations!, this.classifier!.dependences, this.axes, this.#settings);
    const disjoint = this.#disjoint;
    return disjoint.length === 0
      ? variants
      : variants.map((each) => ({ ...each, launches: { ...each.launches, disjoint } }));
  }

  #throwIfFailed(): void {
    if (this.failure !== undefined) throw new OffloadError("COMPILE", this.failure);
  }

  #lower(rounded: ReadonlySet<string> | undefined): Lowered {
    const { name, place, real, checked, params } = this.#settings;
    const state = new LoweringState({ real, checked, rounded }, this.captures, params.length);
    try {
      const lowered = lowerKernel(state, this.#settings);
      checkExpandedSize(lowered.ir);
      return lowered;
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const label = `Kernel "${name}"${place && place !== name ? ` (${place})` : ""}`;
      const source = error.at && !error.fatal ? state.sources[error.at.source] : undefined;
      const message = source ? blameTransform(error.message, source) : error.message;
      throw new OffloadError("COMPILE", `${label}: ${message}${codeFrame(state.sources, error.at)}`);
    }
  }
}

/** A kernel with one set of outer values, from its text to the program for each launch. */
import { checkAxes, type LaunchFacts, type Variant } from "@offload-ts/core/internal";
import { type Access, type Dim3, OffloadError, type Param, type Program } from "@offload-ts/core/plugin";
import { variantsOf } from "./ahead-of-time.ts";
import { pitchesOf } from "./analysis/pitches.ts";
import type { Coverage } from "./coverage.ts";
import type { Settings } from "./definition.ts";
import { codeFrame, Problem } from "./diagnostics.ts";
import { Session } from "./frontend/context.ts";
import { type Lowered, lowerKernel } from "./frontend/lower.ts";
import { Captures } from "./outer/capture.ts";
import type { Carrier } from "./outer/carriers.ts";
import { Guard } from "./outer/guard.ts";
import { usesOf } from "./outer/uses.ts";
import { Representations } from "./precision/representations.ts";
import { accessOf } from "./program.ts";
import type { Narrowed } from "./ranges/narrow.ts";
import { hasAlignedRows, type Remembered, specialiser } from "./variants.ts";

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
  readonly #settings: Settings;
  readonly #representations: Representations | undefined;
  readonly #specialisers = new Map<Narrowed, (facts: LaunchFacts) => Remembered>();

  /** The outer values at the paths in `changing` become arguments. */
  constructor(settings: Settings, changing?: ReadonlyMap<string, Carrier>) {
    const { name, threads, params, body, uses, checked } = settings;
    [this.name, this.threads, this.#settings] = [name, threads, settings];
    this.captures = new Captures(body, uses ?? usesOf(body), changing);
    this.guard = new Guard(this.captures);
    try {
      const lowered = this.#lower(undefined);
      this.axes = lowered.axes;
      this.access = accessOf(lowered.ir.body, lowered.ir.params);
      this.#representations = new Representations(lowered, checked, (rounded) => this.#lower(rounded));
    } catch (error) {
      if (!(error instanceof OffloadError && error.code === "COMPILE")) throw error;
      this.failure = error.message;
    }
    this.captures.seal();
    this.params = [...params, ...this.captures.arguments.map(({ param }) => param)];
  }

  specialise(facts: LaunchFacts): Program {
    return this.#choose(this.#wideFor(facts), facts).program;
  }

  /** As `specialise`, but in plain data, and with the other launches that would get the same. */
  cover(facts: LaunchFacts): { key: string; finished: Narrowed; coverage: Coverage } {
    const [representations, wide] = [this.#compiled(), this.#wideFor(facts)];
    const { key, finished, box } = this.#choose(wide, facts);
    const pitches = pitchesOf(wide.ir);
    const family = [facts.rank, facts.aligned, hasAlignedRows(facts, pitches), facts.aliases];
    return {
      key: JSON.stringify([representations.keyOf(wide), family, key]),
      finished,
      coverage: { facts, box, pitches, relevant: representations.relevant },
    };
  }

  variants(): Variant[] {
    return variantsOf(this.#compiled(), this.axes, this.#settings.checked);
  }

  #wideFor(facts: LaunchFacts): Narrowed {
    const representations = this.#compiled();
    checkAxes(this.name, this.axes, facts);
    return representations.forLaunch(facts);
  }

  #choose(wide: Narrowed, facts: LaunchFacts): Remembered {
    let specialise = this.#specialisers.get(wide);
    if (!specialise) {
      specialise = specialiser(wide, this.#settings.checked);
      this.#specialisers.set(wide, specialise);
    }
    return specialise(facts);
  }

  #compiled(): Representations {
    if (this.failure !== undefined) throw new OffloadError("COMPILE", this.failure);
    return this.#representations!;
  }

  #lower(rounded: ReadonlySet<string> | undefined): Lowered {
    const { name, place, real, checked, params } = this.#settings;
    const session = new Session({ real, checked, rounded }, this.captures, params.length);
    try {
      return lowerKernel(session, this.#settings);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const label = `Kernel "${name}"${place && place !== name ? ` (${place})` : ""}`;
      throw new OffloadError("COMPILE", `${label}: ${error.message}${codeFrame(session.sources, error.at)}`);
    }
  }
}

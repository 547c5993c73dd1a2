/** A kernel with one set of outer values, from its text to the program for each launch. */
import { checkAxes, type LaunchFacts, type Variant } from "@offload-ts/core/internal";
import { type Dim3, OffloadError, type Param, type Program } from "@offload-ts/core/plugin";
import { variantsOf } from "./ahead-of-time.ts";
import type { Settings } from "./definition.ts";
import { codeFrame, Problem } from "./diagnostics.ts";
import { Session } from "./frontend/context.ts";
import { type Lowered, lowerKernel } from "./frontend/lower.ts";
import { Captures } from "./outer/capture.ts";
import type { Carrier } from "./outer/carriers.ts";
import { Guard } from "./outer/guard.ts";
import { usesOf } from "./outer/uses.ts";
import { Representations } from "./precision/representations.ts";
import type { Narrowed } from "./ranges/narrow.ts";
import { specialiser } from "./variants.ts";

export class Compilation {
  readonly name: string;
  readonly threads: Dim3 | undefined;
  /** The user's, and then those for outer values. */
  readonly params: readonly Param[];
  readonly captures: Captures;
  readonly guard: Guard;
  /** The message for a body outside the language. */
  readonly failure: string | undefined;
  readonly #settings: Settings;
  readonly #representations: Representations | undefined;
  readonly #axes: Lowered["axes"] = 1;
  readonly #specialisers = new Map<Narrowed, (facts: LaunchFacts) => Program>();

  /** The outer values at the paths in `changing` become arguments. */
  constructor(settings: Settings, changing?: ReadonlyMap<string, Carrier>) {
    const { name, threads, params, body, uses, checked } = settings;
    [this.name, this.threads, this.#settings] = [name, threads, settings];
    this.captures = new Captures(body, uses ?? usesOf(body), changing);
    this.guard = new Guard(this.captures);
    try {
      const lowered = this.#lower(undefined);
      this.#axes = lowered.axes;
      this.#representations = new Representations(lowered, checked, (rounded) => this.#lower(rounded));
    } catch (error) {
      if (!(error instanceof OffloadError && error.code === "COMPILE")) throw error;
      this.failure = error.message;
    }
    this.captures.seal();
    this.params = [...params, ...this.captures.arguments.map(({ param }) => param)];
  }

  specialise(facts: LaunchFacts): Program {
    const representations = this.#compiled();
    checkAxes(this.name, this.#axes, facts);
    const wide = representations.forLaunch(facts);
    let specialise = this.#specialisers.get(wide);
    if (!specialise) {
      specialise = specialiser(wide, this.#settings.checked);
      this.#specialisers.set(wide, specialise);
    }
    return specialise(facts);
  }

  variants(): Variant[] {
    return variantsOf(this.#compiled(), this.#axes, this.#settings.checked);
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

import { checkAxes, type LaunchFacts } from "@offload-ts/core/internal";
import { type Dim3, OffloadError, type Param, type Program } from "@offload-ts/core/plugin";
import { CoverageTable } from "../coverage.ts";
import { Captures } from "../outer/capture.ts";
import { Guard } from "../outer/guard.ts";
import type { Compiled } from "../outer/versions.ts";
import { withOffers } from "../schedule/offer.ts";
import type { Call } from "./job.ts";
import { type Reading, type Source, SPECIALISE, type Specialisation } from "./jobs.ts";
import { programOf } from "./packed.ts";

/** A proxy for a `Compilation` on the compiler's thread. It keeps the answers, so a warm launch asks nothing. */
export class RemoteCompilation implements Compiled {
  readonly name: string;
  readonly threads: Dim3 | undefined;
  readonly params: readonly Param[];
  readonly captures: Captures;
  readonly guard: Guard;
  readonly #source: Source;
  readonly #reading: Reading;
  readonly #programs = new Map<string, Program>();
  readonly #table: CoverageTable<Program> | undefined;

  /** `snapshot` is what `source` was made of. */
  constructor(source: Source, snapshot: Captures, reading: Reading) {
    const { name, threads, params } = source.settings;
    [this.name, this.threads, this.#reading] = [name, threads, reading];
    this.#source = { ...source, changing: reading.changing };
    this.captures = Captures.within(snapshot, reading.changing);
    this.captures.replay(reading.reads);
    this.#table = reading.classifier && new CoverageTable(reading.classifier);
    this.guard = new Guard(this.captures);
    this.params = [...params, ...this.captures.arguments.map(({ param }) => param)];
  }

  get access(): Compiled["access"] {
    return this.#reading.access;
  }

  get classifier(): Compiled["classifier"] {
    return this.#reading.classifier;
  }

  /** Whether `specialise` would have to run the compiler. */
  isMiss(facts: LaunchFacts): boolean {
    const { failure, axes } = this.#reading;
    return failure === undefined && facts.rank >= axes && this.lookUp(facts) === undefined;
  }

  lookUp(facts: LaunchFacts): Program | undefined {
    return this.#table?.lookUp(facts);
  }

  /** On a miss, it compiles in the calling thread. */
  specialise(facts: LaunchFacts): Program {
    const known = this.lookUp(facts);
    if (known) return known;
    if (this.#reading.failure !== undefined) throw new OffloadError("COMPILE", this.#reading.failure);
    checkAxes(this.name, this.#reading.axes, facts);
    return this.#remember(facts, SPECIALISE.run(this.#source, facts, [...this.#programs.keys()]));
  }

  async fetch(call: Call, facts: LaunchFacts): Promise<void> {
    const answer = await call(SPECIALISE, this.#source, facts, [...this.#programs.keys()]);
    if (this.isMiss(facts)) this.#remember(facts, answer);
  }

  #remember(facts: LaunchFacts, { key, packed, coverage, reads }: Specialisation): Program {
    this.captures.replay(reads);
    const program =
      this.#programs.get(key) ??
      withOffers(this.#reading.classifier!, packed!.traits, (schedule) => programOf(packed!, schedule));
    this.#programs.set(key, program);
    this.#table!.add(facts, coverage, program);
    return program;
  }
}

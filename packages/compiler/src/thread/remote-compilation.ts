import { checkAxes, type LaunchFacts } from "@offload-ts/core/internal";
import { type Dim3, OffloadError, type Param, type Program } from "@offload-ts/core/plugin";
import { type Coverage, isCovered } from "../coverage.ts";
import { Captures } from "../outer/capture.ts";
import { Guard } from "../outer/guard.ts";
import type { Compiled } from "../outer/versions.ts";
import type { Call } from "./job.ts";
import { type Reading, type Source, SPECIALISE, type Specialisation } from "./jobs.ts";
import { programOf } from "./packed.ts";

const MAX_REMEMBERED = 256;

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
  /** The most recently used first. */
  readonly #remembered: { readonly coverage: Coverage; readonly program: Program }[] = [];

  /** `snapshot` is what `source` was made of. */
  constructor(source: Source, snapshot: Captures, reading: Reading) {
    const { name, threads, params } = source.settings;
    [this.name, this.threads, this.#reading] = [name, threads, reading];
    this.#source = { ...source, changing: reading.changing };
    this.captures = Captures.within(snapshot, reading.changing);
    this.captures.replay(reading.reads);
    this.guard = new Guard(this.captures);
    this.params = [...params, ...this.captures.arguments.map(({ param }) => param)];
  }

  get access(): Compiled["access"] {
    return this.#reading.access;
  }

  /** Whether `specialise` would have to run the compiler. */
  isMiss(facts: LaunchFacts): boolean {
    const { failure, axes } = this.#reading;
    return failure === undefined && facts.rank >= axes && this.lookUp(facts) === undefined;
  }

  lookUp(facts: LaunchFacts): Program | undefined {
    const remembered = this.#remembered;
    for (let at = 0; at < remembered.length; at++) {
      if (!isCovered(remembered[at]!.coverage, facts)) continue;
      if (at > 0) remembered.unshift(...remembered.splice(at, 1));
      return remembered[0]!.program;
    }
    return undefined;
  }

  /** On a miss, it compiles in the calling thread. */
  specialise(facts: LaunchFacts): Program {
    const known = this.lookUp(facts);
    if (known) return known;
    if (this.#reading.failure !== undefined) throw new OffloadError("COMPILE", this.#reading.failure);
    checkAxes(this.name, this.#reading.axes, facts);
    return this.#remember(SPECIALISE.run(this.#source, facts, [...this.#programs.keys()]));
  }

  async fetch(call: Call, facts: LaunchFacts): Promise<void> {
    const answer = await call(SPECIALISE, this.#source, facts, [...this.#programs.keys()]);
    if (this.isMiss(facts)) this.#remember(answer);
  }

  #remember({ key, packed, coverage, reads }: Specialisation): Program {
    this.captures.replay(reads);
    const program = this.#programs.get(key) ?? programOf(packed!);
    this.#programs.set(key, program);
    if (this.#remembered.unshift({ coverage, program }) > MAX_REMEMBERED) this.#remembered.pop();
    return program;
  }
}

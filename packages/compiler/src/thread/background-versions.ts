/**
 * Versions that are compiled on the compiler's thread. A launch that misses takes a snapshot of its outer values, and
 * the thread fills the caches for it. The launch is then bound as any other is, but to the snapshot; so if it cannot
 * wait, it gets the same result by compiling in its own thread.
 */
import type { DeferredKernel, FunctionKernel, LaunchFacts } from "@offload-ts/core/internal";
import { type Uses, usesOf } from "../outer/uses.ts";
import { type Binding, kernelOf, type Version, Versions } from "../outer/versions.ts";
import { takeTurn } from "./client.ts";
import type { Call } from "./job.ts";
import { FORGET, READ, type Reading, type Source } from "./jobs.ts";
import { RemoteCompilation } from "./remote-compilation.ts";
import { replicaOf, type Snapshot, takeSnapshot } from "./snapshot.ts";

/** The weight of all snapshots that wait for one kernel. It bounds their memory, and the time to take them. */
const MAX_WAITING_WEIGHT = 8192;

let sourceCount = 0;

function forget(id: number): void {
  FORGET.run(id);
  takeTurn(undefined, (call) => call(FORGET, id)).catch(() => {});
}

const collected = new FinalizationRegistry(forget);

export class BackgroundVersions extends Versions {
  /** Stands for the version that is yet to be read. */
  readonly #unread = this.firstKernel({ background: { lookUp: () => undefined, defer: this.#defer.bind(this) } });
  #waitingWeight = 0;

  protected override bindUnread(args: unknown): Binding {
    return { kernel: this.#unread, args };
  }

  #defer(facts: LaunchFacts, signal: AbortSignal): DeferredKernel {
    const snapshot = takeSnapshot(this.settings.body, this.uses, MAX_WAITING_WEIGHT - this.#waitingWeight);
    if (!snapshot) return { ready: undefined, bind: () => this.#bindTo(this.uses, facts, () => this.readHere()) };
    const uses = usesOf(replicaOf(snapshot.nodes));
    const read = (): Version => {
      const source = this.#sourceOf(snapshot);
      return this.#install(source, snapshot, READ.run(source, this.pinned));
    };
    this.#waitingWeight += snapshot.weight;
    const ready = takeTurn(signal, (call) => this.#fetch(call, snapshot, uses, facts)).finally(() => {
      this.#waitingWeight -= snapshot.weight;
    });
    return { ready, bind: () => this.#bindTo(uses, facts, read) };
  }

  async #fetch(call: Call, snapshot: Snapshot, uses: Uses | undefined, facts: LaunchFacts): Promise<void> {
    let version = this.find(uses);
    if (!version) {
      const source = this.#sourceOf(snapshot);
      const reading = await call(READ, source, this.pinned);
      version = this.find(uses);
      if (version) forget(source.id);
      version ??= this.#install(source, snapshot, reading);
    }
    const { compilation } = version;
    const all = this.#factsFor(version, facts);
    if (compilation instanceof RemoteCompilation && compilation.isMiss(all)) await compilation.fetch(call, all);
  }

  #bindTo(uses: Uses | undefined, facts: LaunchFacts, read: () => Version): ReturnType<DeferredKernel["bind"]> {
    for (;;) {
      const version = this.find(uses) ?? read();
      const { compilation, kernel = kernelOf(compilation), outer } = version;
      const { count } = compilation.captures;
      compilation.specialise(this.#factsFor(version, facts));
      // A reading for this launch got further, to values that the guard has not compared.
      if (compilation.captures.count === count) return { kernel, outer };
    }
  }

  /** The facts of the user's arguments, and then of the version's outer values. A table's copy overlaps nothing. */
  #factsFor({ outer }: Version, facts: LaunchFacts): LaunchFacts {
    const { length } = this.settings.params;
    const values = [
      ...facts.values.slice(0, length),
      ...outer.map((each) => (typeof each === "object" ? each.length : Number(each))),
    ];
    return {
      ...facts,
      values,
      aliases: facts.aliases && values.map((_, at) => (at < length ? facts.aliases![at]! : at)),
    };
  }

  #sourceOf({ nodes }: Snapshot): Source {
    const { body: _body, uses: _uses, ...settings } = this.settings;
    return { id: ++sourceCount, settings, nodes, changing: new Map(this.changing) };
  }

  #install(source: Source, snapshot: Snapshot, reading: Reading): Version {
    for (const path of reading.pinned) this.pinned.add(path);
    const compilation = new RemoteCompilation(source, snapshot.captures, reading);
    collected.register(compilation, source.id);
    const background: FunctionKernel["background"] = {
      lookUp: (facts) => compilation.lookUp(facts),
      defer: (facts, signal) => (compilation.isMiss(facts) ? this.#defer(facts, signal) : undefined),
    };
    return this.add(compilation, kernelOf(compilation, { background }));
  }
}

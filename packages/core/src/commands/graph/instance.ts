/** A graph as it is planned for the present arrays and outer values. It serves each run until one of those changes. */
import type { Steps } from "../../awaitable.ts";
import type { DeviceState } from "../../memory/device.ts";
import { HostBuffer, type HostRange } from "../../memory/host-buffer.ts";
import type { Storage } from "../../memory/storage.ts";
import { type Command, type Operation, Resource, type Use, useOf } from "../../scheduler/operation.ts";
import type { KernelLaunch } from "../launch/launch.ts";
import { RecentPlans } from "../launch/recent-plans.ts";
import { type RecordedCall, RecordedLaunch, RecordedTransfer } from "./calls.ts";
import { NativeGraph } from "./native.ts";
import { launchOf, type Step } from "./nodes.ts";
import type { Temporaries } from "./temporaries.ts";

/** What is known once every kernel is specialised. */
interface Decided {
  readonly steps: readonly Step[];
  readonly uses: readonly Use[];
  readonly canFault: boolean;
  readonly hasForeign: boolean;
  /** One launch for each version of a kernel: the others have the same outer values. */
  readonly witnesses: readonly (readonly [RecordedLaunch, KernelLaunch])[];
}

/** It is a resource of its own runs, so that the plugin's graph outlives them. */
export class Instance extends Resource {
  readonly device: DeviceState;
  /** Resolves once `decide` is quick; undefined if it is already. */
  readonly ready: Promise<void> | undefined;
  /** How many replays have been asked of it. */
  replays = 0;
  /** How many replays fit in a slice of time, as last measured. */
  slice: number | undefined;
  readonly #temporaries: Temporaries;
  readonly #planned: readonly Step[];
  readonly #touchesHost: boolean;
  #tableVersion: number;
  #decided: Decided | undefined;
  #failure: { readonly error: unknown } | undefined;
  #native: NativeGraph | "declined" | undefined;
  #references = 1;

  constructor(device: DeviceState, calls: readonly RecordedCall[], temporaries: Temporaries) {
    super();
    const plans = new RecentPlans(device);
    this.device = device;
    this.#temporaries = temporaries;
    this.#tableVersion = device.table.version;
    this.#touchesHost = calls.some((call) => call instanceof RecordedTransfer && call.touchesHost);
    this.#planned = temporaries.revive(() => (this.#touchesHost ? planInOrder : planEach)(calls, plans));
    const waits = this.#planned.flatMap(({ command }) => command.provisional?.ready ?? []);
    this.ready = waits.length > 0 ? Promise.all(waits).then(() => {}) : undefined;
  }

  get isDecided(): boolean {
    return this.#decided !== undefined;
  }

  /** All that it may touch, before that is decided. */
  get keeps(): Use[] {
    return this.#usesOf(this.#planned, () => "keep");
  }

  /** Compiles in the calling thread whatever is not compiled yet. */
  decide(): Decided {
    if (this.#failure !== undefined) throw this.#failure.error;
    try {
      this.#decided ??= this.#temporaries.revive(() => this.#decide());
      return this.#decided;
    } catch (error) {
      this.#failure = { error };
      throw error;
    }
  }

  /** What it was to write, if it is refused when it is decided. */
  writesIfRefused(error: unknown): Use[] {
    return this.#planned.flatMap(({ command }) => command.provisional?.writesIfRefused(error) ?? asWrites(command));
  }

  isCurrent(): boolean {
    if (this.#touchesHost || this.#failure !== undefined) return false;
    let decided: Decided;
    try {
      decided = this.decide();
    } catch {
      // The run that planned it gets the error.
      return false;
    }
    const { table } = this.device;
    for (const use of decided.uses) {
      const { owner, resource } = use;
      if (!(owner instanceof HostBuffer)) {
        if ((owner as Storage).wasFreed && !this.#temporaries.has(owner)) return false;
      } else if (owner.buffer.byteLength < use.end) return false;
      else if (resource !== undefined && table.version !== this.#tableVersion) {
        if (table.overlapping(use as Use & HostRange)?.storage !== resource) return false;
      }
    }
    this.#tableVersion = table.version;
    return this.#temporaries.revive(() => decided.witnesses.every(([call, launch]) => call.isBoundAs(launch)));
  }

  /** The plugin's graph, which is made at its first use. */
  *native(): Steps<NativeGraph | undefined> {
    this.#native ??= (yield* NativeGraph.create(this.device, this.#decided!.steps)) ?? "declined";
    return this.#native === "declined" ? undefined : this.#native;
  }

  /** A graph that has faulted, or was stopped, is never replayed again. None of its replays is in flight. */
  dropNative(): void {
    if (!(this.#native instanceof NativeGraph)) return;
    this.#native.destroy();
    this.#native = undefined;
  }

  initialise(): Operation {
    throw new Error("A graph has no contents.");
  }

  retain(): void {
    this.#references++;
  }

  release(): void {
    if (--this.#references === 0) this.dropNative();
  }

  #decide(): Decided {
    const own = this.#planned.map(({ call, command }) => ({ call, command: command.provisional?.decide() ?? command }));
    const resets = this.#temporaries.resets(own.map(({ command }) => command));
    const steps = [...resets.map((call) => ({ call, command: call.plan() })), ...own];
    const witnesses = new Map<object, [RecordedLaunch, KernelLaunch]>();
    let [canFault, hasForeign] = [false, false];
    for (const { call, command } of steps) {
      const launch = launchOf(command);
      if (launch === undefined) continue;
      const { kernel, program } = launch.plan;
      canFault ||= program?.canFault === true;
      hasForeign ||= program === undefined;
      witnesses.set(kernel, [call as RecordedLaunch, launch]);
    }
    // What one step overwrites, an earlier one may read.
    const uses = this.#usesOf(steps, (effect) => (effect === "overwrite" ? "write" : effect));
    return { steps, uses, canFault, hasForeign, witnesses: [...witnesses.values()] };
  }

  /** The steps' uses, each once, so that a run costs the scheduler no more than its distinct arrays do. */
  #usesOf(steps: readonly Step[], effectOf: (effect: Use["effect"]) => Use["effect"]): Use[] {
    const uses = [useOf({ owner: this, start: 0, end: 0 }, this, "keep")];
    const seen = new Map<object, Set<string>>();
    for (const use of steps.flatMap(({ command }) => command.uses)) {
      const { owner, start, end, resource, writesBack } = use;
      const effect = effectOf(use.effect);
      const keys = seen.get(resource ?? owner) ?? new Set();
      const key = `${start} ${end} ${effect} ${writesBack} ${resource === undefined}`;
      if (!keys.has(key)) uses.push(useOf(use, resource, effect, writesBack));
      seen.set(resource ?? owner, keys.add(key));
    }
    return uses;
  }
}

function asWrites({ uses }: Command): Use[] {
  return uses.flatMap((use) =>
    use.effect === "write" || use.effect === "overwrite" ? useOf(use, use.resource, "write") : [],
  );
}

function planEach(calls: readonly RecordedCall[], plans: RecentPlans): Step[] {
  return calls.map((call) => ({ call, command: call.plan(plans) }));
}

/** A copy from a mapped array must know of every launch that writes it, since the next replay follows them all. */
function planInOrder(calls: readonly RecordedCall[], plans: RecentPlans): Step[] {
  const launches = calls.map((call) => (call instanceof RecordedLaunch ? call.plan(plans) : undefined));
  const decided = launches.map((command) => command?.provisional?.decide() ?? command);
  return calls.map((call, at) => ({ call, command: decided[at] ?? call.plan(plans) }));
}

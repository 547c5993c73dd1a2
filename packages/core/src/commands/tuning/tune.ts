/** Autotuning, as a race: the schedules are timed in turns, and those that fall behind drop out. */
import type { Scheduled } from "../../abi/schedules.ts";
import { drive } from "../../awaitable.ts";
import type { DeviceState, Session } from "../../memory/device.ts";
import type { Slot } from "../../memory/modules.ts";
import { messageOf } from "../../messages.ts";
import { type LaunchCall, prepareLaunch } from "../launch/plan.ts";
import type { Choice } from "./choice.ts";
import { remember } from "./records.ts";
import { Sandbox } from "./sandbox.ts";

const MILLISECONDS = {
  /** A shorter launch is mostly overhead, and a longer one is stopped. */
  shortest: 0.015,
  longest: 500,
  /** Launches are timed in runs of about this long, which hides the latency of waiting for the device. */
  sample: 20,
  /** For the two phases: compiling the alternatives, and timing them. A step that has begun is finished. */
  entries: 5000,
  rounds: 7000,
};
const MAX_LAUNCHES_IN_SAMPLE = 256;
const ROUNDS = { least: 2, most: 5 };
/** How many times the leader's time puts an alternative out: in one launch, and in a sample. */
const BEHIND = { launch: 3, sample: 1.3 };
/** A winner's upper quartile must be this far below the best that the proposed schedule did. */
const MARGIN = 0.03;

interface Entrant {
  readonly scheduled: Scheduled;
  readonly slot: Slot;
  /** The time of one launch alone. */
  readonly alone: number;
  /** The time for each launch, in each round, from the least up. */
  readonly times: number[];
}

const best = ({ times }: Entrant): number => times[0]!;
const median = ({ times }: Entrant): number => times[times.length >> 1]!;
const upperQuartile = ({ times }: Entrant): number => times[Math.ceil((times.length - 1) * 0.75)]!;

/** Races would upset each other's times, so a runtime has one at a time. */
const lastRace = new WeakMap<Session, Promise<void>>();

/** Only the loss of the device is an error. */
export function tune(choice: Choice, call: LaunchCall): Promise<void> | undefined {
  if (choice.alternatives.length === 0 || choice.isTuned) return undefined;
  const { session, driver } = choice.device;
  const race = (lastRace.get(session) ?? Promise.resolve()).then(() => tuneOnce(choice, call));
  lastRace.set(session, race);
  return race.then(() => {
    if (driver.lost !== undefined) throw driver.lost;
  });
}

async function tuneOnce(choice: Choice, call: LaunchCall): Promise<void> {
  if (choice.isTuned) return;
  const { device, offer, alternatives, sizeClass } = choice;
  try {
    const sandbox = new Sandbox(device, call, choice.slot.entry);
    const entrants = await new Race(choice, sandbox).run().finally(() => sandbox.close());
    const proposed = entrants[0]!;
    const leader = entrants.reduce((one, other) => (median(other) < median(one) ? other : one));
    const winner = upperQuartile(leader) < best(proposed) * (1 - MARGIN) ? leader : proposed;
    const times = `${median(winner).toPrecision(3)} ms, and the proposed one ${median(proposed).toPrecision(3)}`;
    choice.choose(winner.scheduled, winner === proposed ? "no other was clearly quicker" : `it took ${times}`);
    await remember(device, [offer.proposed, ...alternatives], sizeClass, winner.scheduled);
  } catch (error) {
    choice.note(`is not tuned: ${messageOf(error)}`);
  }
  choice.isTuned = true;
}

class Race {
  readonly #choice: Choice;
  readonly #device: DeviceState;
  readonly #sandbox: Sandbox;
  #deadline = performance.now() + MILLISECONDS.entries;

  constructor(choice: Choice, sandbox: Sandbox) {
    this.#choice = choice;
    this.#device = choice.device;
    this.#sandbox = sandbox;
  }

  /** Those that stayed in to the end, the proposed one first. Throws where there is no verdict. */
  async run(): Promise<Entrant[]> {
    await this.#sandbox.open();
    const proposed = await this.#enter(this.#choice.offer.proposed);
    const each = await this.#sample(proposed.slot, launchesFor(proposed.alone));
    if (each < MILLISECONDS.shortest) throw new Error("a launch is too short to matter");
    let entrants = [proposed, ...(await this.#challengers(proposed))];
    if (entrants.length === 1) return [{ ...proposed, times: [each] }];
    this.#deadline = performance.now() + MILLISECONDS.rounds;
    for (let round = 0; round < ROUNDS.most && entrants.length > 1; round++) {
      for (const { slot, times } of entrants) {
        if (performance.now() > this.#deadline) {
          if (round < ROUNDS.least) throw new Error("there was no time to repeat the trials");
          return entrants;
        }
        times.push(await this.#sample(slot, launchesFor(each)));
        times.sort((a, b) => a - b);
      }
      const bar = Math.min(...entrants.map(best)) * BEHIND.sample;
      if (round + 1 >= ROUNDS.least) entrants = entrants.filter((one) => one === proposed || best(one) <= bar);
    }
    return entrants;
  }

  async #challengers(proposed: Entrant): Promise<Entrant[]> {
    const challengers: Entrant[] = [];
    for (const scheduled of this.#choice.alternatives) {
      if (performance.now() > this.#deadline) break;
      try {
        const entrant = await this.#enter(scheduled);
        this.#choice.note(`tried "${scheduled.name}": ${(entrant.alone / proposed.alone).toFixed(2)} times as long`);
        if (entrant.alone <= proposed.alone * BEHIND.launch) challengers.push(entrant);
      } catch (error) {
        if (this.#device.session.closed || this.#device.driver.refusal !== undefined) throw error;
        this.#choice.note(`leaves out "${scheduled.name}": ${messageOf(error)}`);
      }
    }
    return challengers;
  }

  /** Compiles a schedule, and warms it up with a launch that is stopped if it is long. */
  async #enter(scheduled: Scheduled): Promise<Entrant> {
    if (this.#device.session.closed) throw new Error("the runtime was closed");
    const slot = await drive(this.#choice.loadUnder(scheduled));
    await prepareLaunch(this.#device, slot, this.#sandbox.call);
    await this.#timeWithin(MILLISECONDS.longest, slot, 1);
    let alone = await this.#sample(slot, 1);
    // A JIT may not have optimised it yet.
    if (alone < 2 * MILLISECONDS.sample) alone = Math.min(alone, await this.#sample(slot, 1));
    return { scheduled, slot, alone, times: [] };
  }

  /** A signal changes how a GPU runs a launch. There, only kernels that are sure to end have alternatives. */
  #sample(slot: Slot, count: number): Promise<number> {
    if (this.#device.manifest.kind === "gpu") return this.#sandbox.time(slot, count);
    return this.#timeWithin(2 * MILLISECONDS.longest, slot, count);
  }

  async #timeWithin(limit: number, slot: Slot, count: number): Promise<number> {
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(), limit);
    const each = await this.#sandbox.time(slot, count, controller.signal).finally(() => clearTimeout(timer));
    if (controller.signal.aborted || each * count > limit) throw new Error(`a trial took more than ${limit} ms`);
    return each;
  }
}

function launchesFor(each: number): number {
  return Math.min(Math.ceil(MILLISECONDS.sample / each), MAX_LAUNCHES_IN_SAMPLE);
}

/**
 * Which schedule a launch gets: tiered compilation. A first launch runs the plain schedule, which compiles quickly. Later
 * ones wait for, and then keep, the one that was tuned, or else the proposed one.
 */
import type { LaunchFacts } from "../../abi/program.ts";
import { type Offer, SCHEDULE_KINDS, type SchedulableProgram, type Scheduled } from "../../abi/schedules.ts";
import { resultOf, type Steps } from "../../awaitable.ts";
import { hasCode } from "../../errors.ts";
import type { AnyKernel } from "../../kernel.ts";
import type { DeviceState } from "../../memory/device.ts";
import type { Slot } from "../../memory/modules.ts";
import { recall } from "./records.ts";

/** From this much work on, a large GPU saves in one launch the half second that a schedule takes to compile. */
const REPAYING_WORK = 2 ** 40;

/** A device's launches of one program for which one schedule is proposed. */
interface Group {
  hasRun: boolean;
  readonly bySizeClass: Map<number, Choice>;
}

const groups = new WeakMap<Slot, Group>();

/** Undefined where the program runs as it is. */
export function choiceFor(
  device: DeviceState,
  kernel: AnyKernel,
  program: SchedulableProgram | undefined,
  facts: LaunchFacts,
): Choice | undefined {
  const kind = device.driver.plugin.schedules;
  const offer = kind !== undefined && SCHEDULE_KINDS.includes(kind) ? program?.offer?.(kind, facts) : undefined;
  if (offer === undefined) return undefined;
  const slot = device.modules.slotFor(kernel, offer.proposed.program);
  let group = groups.get(slot);
  if (group === undefined) {
    group = { hasRun: false, bySizeClass: new Map() };
    groups.set(slot, group);
  }
  const sizeClass = sizeClassOf(offer, facts);
  let choice = group.bySizeClass.get(sizeClass);
  if (choice === undefined) {
    choice = new Choice(device, kernel, offer, sizeClass, group);
    group.bySizeClass.set(sizeClass, choice);
  }
  return choice;
}

/** The nearest power of two to each extent and to the work, as the digits of one number. */
function sizeClassOf({ work, alternatives }: Offer, { range }: LaunchFacts): number {
  if (alternatives === undefined) return work < REPAYING_WORK ? 0 : -1;
  const digit = (size: number): number => Math.round(Math.log2(size || 1));
  return ((digit(work) * 64 + digit(range[0])) * 64 + digit(range[1])) * 64 + digit(range[2]);
}

/** The schedule for one size class of a group. */
export class Choice {
  readonly device: DeviceState;
  readonly offer: Offer;
  readonly sizeClass: number;
  /** None on a simulator, whose times mean nothing. */
  readonly alternatives: readonly Scheduled[];
  /**
   * What plans keep, so that a warm launch never comes here. It has a module only while that is the chosen one, so its
   * source is a copy.
   */
  slot: Slot;
  /** The tuner has had its turn, in this process or an earlier one. */
  isTuned = false;
  readonly #kernel: AnyKernel;
  readonly #group: Group;
  #chosen: Scheduled | undefined;

  constructor(device: DeviceState, kernel: AnyKernel, offer: Offer, sizeClass: number, group: Group) {
    this.device = device;
    this.offer = offer;
    this.sizeClass = sizeClass;
    this.alternatives = device.manifest.simulated ? [] : (offer.alternatives?.() ?? []);
    this.#kernel = kernel;
    this.#group = group;
    const { entry } = device.modules.slotFor(kernel, offer.proposed.program);
    this.slot = { entry, source: { module: undefined, loading: undefined, refusal: undefined } };
  }

  /** The loaded code for the next launch; or, for `prepare`, for all that follow. */
  *load(isPreparing: boolean): Steps<Slot> {
    const { plain } = this.offer;
    const startsPlain = !isPreparing && !this.#group.hasRun && this.#isBetterStartedPlain();
    this.#group.hasRun = true;
    if (startsPlain) {
      this.note(`takes the schedule "${plain!.name}": it compiles soonest, and this is its first launch`);
      return yield* this.loadUnder(plain!);
    }
    if (this.#chosen === undefined) yield* this.#decide();
    const chosen = this.#chosen!;
    try {
      const slot = yield* this.loadUnder(chosen);
      if (chosen === this.#chosen && this.slot.source.module === undefined)
        this.slot = { entry: slot.entry, source: { ...slot.source } };
      return slot;
    } catch (error) {
      if (!hasCode(error, "UNSUPPORTED") || plain === undefined || chosen === plain) throw error;
      if (chosen === this.#chosen) this.choose(plain, `the device refused "${chosen.name}" (${error.message})`);
      return yield* this.load(isPreparing);
    }
  }

  *loadUnder({ program }: Scheduled): Steps<Slot> {
    const { modules } = this.device;
    const slot = modules.slotFor(this.#kernel, program);
    yield modules.load(this.#kernel, slot);
    return slot;
  }

  choose(scheduled: Scheduled, reason: string): void {
    if (scheduled !== this.#chosen) this.slot.source.module = undefined;
    this.#chosen = scheduled;
    this.note(`takes the schedule "${scheduled.name}": ${reason}`);
  }

  note(text: string): void {
    this.device.driver.events.debug?.(`${this.device.id}: ${this.slot.entry.name} ${text}`);
  }

  /** A simulator is there to check the code that hardware would settle on. */
  #isBetterStartedPlain(): boolean {
    const { plain, proposed, work } = this.offer;
    return plain !== undefined && plain !== proposed && work < REPAYING_WORK && !this.device.manifest.simulated;
  }

  *#decide(): Steps {
    const { proposed, plain } = this.offer;
    const candidates = [proposed, ...this.alternatives];
    const tuned = candidates.length > 1 ? yield* resultOf(recall(this.device, candidates, this.sizeClass)) : undefined;
    if (this.#chosen !== undefined) return;
    this.isTuned = tuned !== undefined;
    if (tuned) this.choose(tuned, "the disk cache has it as the quickest");
    else this.choose(proposed, `the cost model proposes it${plain ? "" : ", and no other gives the same bits"}`);
  }
}

import type { Slot } from "@offload-ts/codegen/wgsl/signature";
import type { GridPlan } from "@offload-ts/compiler/grid";
import type { ArrayArgument, Launch } from "@offload-ts/core/plugin";
import { roundUp } from "../constants.ts";
import type { Reservation } from "../status-buffer.ts";

const double = new Float64Array(1);
const [long, wordsOfWide] = [new BigInt64Array(double.buffer), new Uint32Array(double.buffer)];

function wordOfWide(value: number | bigint, word: 0 | 1): number {
  if (typeof value === "bigint") long[0] = value;
  else double[0] = value;
  return wordsOfWide[word]!;
}

/** A generated kernel's uniform block. The words of the grid's plan, which are most, are stored only when it changes. */
export class ParamBlock {
  readonly words: Uint32Array;
  readonly #reals: Float32Array;
  readonly #slots: readonly Slot[];
  #plan: GridPlan | undefined;
  /** The positions of the other words. */
  #varying: number[] = [];

  constructor(slots: readonly Slot[]) {
    this.words = new Uint32Array(roundUp(slots.length, 4));
    this.#reals = new Float32Array(this.words.buffer);
    this.#slots = slots;
  }

  /** `offsets` is by parameter: the elements before each array in its binding. */
  fill(
    { args, entry }: Launch,
    plan: GridPlan,
    offsets: readonly number[],
    reservation: Pick<Reservation, "tag" | "partials" | "log"> | undefined,
    firstTeam: number,
  ): Uint32Array {
    const { words } = this;
    if (plan !== this.#plan) this.#storePlan(plan, args.length);
    for (const at of this.#varying) {
      const slot = this.#slots[at]!;
      switch (slot.what) {
        case "offset":
          words[at] = offsets[slot.param]!;
          break;
        case "scalar":
          if (entry.params[slot.param]!.type.endsWith("64"))
            words[at] = wordOfWide(args[slot.param] as number | bigint, 0);
          else (entry.params[slot.param]!.type === "f32" ? this.#reals : words)[at] = args[slot.param] as number;
          break;
        case "scalarHigh":
          words[at] = wordOfWide(args[slot.param] as number | bigint, 1);
          break;
        case "length":
        case "lengthHigh":
          words[at] = (args[slot.param] as ArrayArgument).length / (slot.what === "length" ? 1 : 2 ** 32);
          break;
        case "firstTeam":
          words[at] = firstTeam;
          break;
        case "tag":
        case "partials":
        case "log":
          words[at] = reservation![slot.what];
      }
    }
    return words;
  }

  #storePlan(plan: GridPlan, argumentCount: number): void {
    this.#plan = plan;
    this.#varying = [];
    for (const [at, slot] of this.#slots.entries()) {
      if (slot.what === "teams") this.words[at] = plan.teams[0];
      else if (slot.what === "scalar" && slot.param >= argumentCount)
        this.words[at] = plan.scalars[slot.param - argumentCount]!;
      else if (slot.what !== "zero") this.#varying.push(at);
    }
  }
}

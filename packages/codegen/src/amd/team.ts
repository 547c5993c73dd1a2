/** What the threads of a team do together, and how they stop. */
import { contains, type KernelIR, type Reduction } from "@offload-ts/compiler/ir";
import type { Dim3 } from "@offload-ts/core/plugin";
import { scalarOp } from "../c/scalars.ts";
import { FAULT_RECORD, LOG_LINE, MAX_LOG_LINES } from "../gpu/signature.ts";
import type { Unit } from "./unit.ts";

/** Team memory beside the kernel's own: a word for `stopped`, and a total for each of up to 32 wavefronts. */
export const RESERVED_TEAM_BYTES = 16 + 32 * 8;

export class Team {
  readonly canFault: boolean;
  readonly #unit: Unit;
  readonly #threads: Dim3;
  readonly #size: number;
  readonly #waveSize: number;
  /** Threads meet at barriers, so one that faults must tell the others: they might wait for ever on what it owed. */
  readonly #tellsOthers: boolean;

  /** Emits the test on entry. */
  constructor(unit: Unit, ir: KernelIR & { readonly threads: Dim3 }, waveSize: number) {
    this.#unit = unit;
    this.#threads = ir.threads;
    this.#size = ir.threads[0] * ir.threads[1] * ir.threads[2];
    this.#waveSize = waveSize;
    this.canFault = contains(ir.body, ({ kind }) => kind === "fault");
    this.#tellsOthers = this.canFault && contains(ir.body, ({ kind }) => kind === "barrier");
    const [x, y] = ir.threads;
    unit.emit(`const u32 thread = ${this.thread(0)} + ${x} * (${this.thread(1)} + ${y} * ${this.thread(2)});`);
    if (!this.#tellsOthers) {
      this.stopAfterFault();
      return;
    }
    unit.outer.set("stopped", "SHARED u32 stopped;");
    unit.emit(`if (thread == 0) stopped = ${this.#errorWord()};`);
    this.barrier();
  }

  thread(axis: 0 | 1 | 2): string {
    return this.#threads[axis] === 1 ? "0" : `__builtin_amdgcn_workitem_id_${"xyz"[axis]}()`;
  }

  team(axis: 0 | 1 | 2): string {
    return `__builtin_amdgcn_workgroup_id_${"xyz"[axis]}()`;
  }

  teams(axis: 0 | 1 | 2): string {
    return `(__builtin_amdgcn_grid_size_${"xyz"[axis]}() / ${this.#threads[axis]}u)`;
  }

  stopAfterFault(): void {
    this.#unit.emit(`if (${this.#errorWord()}) return;`);
  }

  barrier(): void {
    this.#unit.emit("barrier();");
    if (this.#tellsOthers) this.#unit.emit("if (__hip_atomic_load(&stopped, RELAXED, WORKGROUP)) return;");
  }

  /** The first thread to fault writes the record. The caller then ends the thread. */
  fault(site: number, low: string, high: string): void {
    const unit = this.#unit;
    const body = (): string => {
      const stores = Object.entries(FAULT_RECORD).map(([name, at]) => `record[${at}] = ${name};`);
      return `if (__hip_atomic_exchange(word, 1, RELAXED, AGENT) == 0) { ${stores.join(" ")} }`;
    };
    const signature = "void (GLOBAL u32 *word, GLOBAL u32 *record, u32 tag, u32 site, u32 low, u32 high)";
    const places = [unit.pointer({ what: "errorWord" }, "u32"), unit.pointer({ what: "faultRecord" }, "u32")];
    unit.emit(
      `${unit.call("fault", signature, body, ...places, unit.param({ what: "tag" }, "u32"), `${site}`, low, high)};`,
    );
    if (this.#tellsOthers) unit.emit("__hip_atomic_exchange(&stopped, 1, RELAXED, WORKGROUP);");
  }

  /** The counter and the lines are in host memory. The host watches a line's mark, so that is released last. */
  log(site: number, words: readonly string[], lineWords: number): void {
    const unit = this.#unit;
    unit.emit(
      `{ const u64 number = __hip_atomic_fetch_add(${unit.pointer({ what: "logCounter" }, "u64")}, 1, RELAXED, SYSTEM);`,
    );
    unit.emit(
      `if (number < ${MAX_LOG_LINES}) { GLOBAL u32 *line = ${unit.pointer({ what: "logLines" }, "u32")} + number * ${lineWords};`,
    );
    unit.emit(`line[${LOG_LINE.count}] = ${words.length};`);
    for (const [at, word] of words.entries()) unit.emit(`line[${LOG_LINE.values + at}] = ${word};`);
    unit.emit(`__hip_atomic_store(&line[${LOG_LINE.mark}], ${site + 1}, __ATOMIC_RELEASE, SYSTEM); } }`);
  }

  /** Combines one value from every thread, as a fixed tree, and stores the team's partial result. */
  reduce({ op, type }: Reduction, position: number, value: string): void {
    const unit = this.#unit;
    const [size, width] = [this.#size, this.#waveSize];
    const waves = Math.ceil(size / width);
    const combine = `total = ${scalarOp(unit, op, type, type, ["total", "other"])};`;
    const tree = (count: string, most: number): void => {
      for (let distance = 1; distance < most; distance *= 2) {
        unit.emit(
          `other = ${this.#fromLane(type, "total", `lane + ${distance}`)}; if (lane + ${distance} < ${count}) ${combine}`,
        );
      }
    };
    unit.emit(`{ const u32 lane = thread % ${width}, wave = thread / ${width}; ${type} total = ${value}, other;`);
    tree(`(wave < ${waves - 1} ? ${width} : ${size - (waves - 1) * width})`, Math.min(size, width));
    if (waves > 1) {
      unit.outer.set("totals", `SHARED u64 totals[${waves}];`);
      if (position > 0) unit.emit("barrier();");
      unit.emit(`if (lane == 0) *(TEAM ${type} *)&totals[wave] = total;`);
      unit.emit("barrier();");
      unit.emit(`if (lane < ${waves}) total = *(TEAM ${type} *)&totals[lane];`);
      tree(`${waves}`, waves);
    }
    const [x, y, z] = [this.teams(0), this.teams(1), this.teams(2)];
    const list = `(GLOBAL ${type} *)(${unit.pointer({ what: "partials" }, "u64")} + ${position} * ${x} * ${y} * ${z})`;
    unit.emit(
      `if (thread == 0) (${list})[${this.team(0)} + ${x} * (${this.team(1)} + ${y} * ${this.team(2)})] = total; }`,
    );
  }

  #errorWord(): string {
    return `__hip_atomic_load(${this.#unit.pointer({ what: "errorWord" }, "u32")}, RELAXED, AGENT)`;
  }

  #fromLane(type: Reduction["type"], value: string, lane: string): string {
    const body = (): string =>
      `union { ${type} whole; int words[sizeof(${type}) / 4]; } bits = {value};
  for (u32 at = 0; at < sizeof(${type}) / 4; at++) bits.words[at] = __builtin_amdgcn_ds_bpermute(lane * 4, bits.words[at]);
  return bits.whole;`;
    return this.#unit.call(`from_lane_${type}`, `${type} (${type} value, u32 lane)`, body, value, lane);
  }
}

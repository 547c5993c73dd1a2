/** What the threads of a team do together, and how they stop. */
import { type Polled, STOP_SITE } from "@offload-ts/compiler/grid";
import { contains, type KernelIR, type Reduction, type Statement } from "@offload-ts/compiler/ir";
import type { Dim3 } from "@offload-ts/core/plugin";
import { scalarOp } from "../c/scalars.ts";
import { FAULT_RECORD, LOG_LINE, MAX_LOG_LINES, STREAM_WORDS, TEAMS_PER_POLL } from "../gpu/signature.ts";
import type { Unit } from "./unit.ts";

/** Team memory beside the kernel's own: a word for `stopped`, and a total for each of up to 32 wavefronts. */
export const RESERVED_TEAM_BYTES = 16 + 32 * 8;

type Checkpoints = Polled["checkpoints"];

export class Team {
  readonly canFault: boolean;
  readonly #unit: Unit;
  readonly #threads: Dim3;
  readonly #size: number;
  readonly #waveSize: number;
  /** Threads meet at barriers, so one that leaves must tell the others: they might wait for ever on what it owed. */
  readonly #tellsOthers: boolean;
  readonly #checkpoints: Checkpoints;

  /** Emits the test on entry. */
  constructor(unit: Unit, ir: KernelIR & { readonly threads: Dim3 }, waveSize: number, checkpoints: Checkpoints) {
    this.#unit = unit;
    this.#threads = ir.threads;
    this.#size = ir.threads[0] * ir.threads[1] * ir.threads[2];
    this.#waveSize = waveSize;
    this.canFault = contains(ir.body, (statement) => statement.kind === "fault" && statement.site !== STOP_SITE);
    this.#tellsOthers = contains(ir.body, ({ kind }) => kind === "barrier");
    this.#checkpoints = this.canFault ? "all" : checkpoints;
    const [x, y] = ir.threads;
    unit.emit(`const u32 thread = ${this.thread(0)} + ${x} * (${this.thread(1)} + ${y} * ${this.thread(2)});`);
    const words = `__hip_atomic_load((GLOBAL u64 *)${unit.pointer({ what: "errorWord" }, "u32")}, RELAXED, AGENT)`;
    const isOver = `({ const u64 words = ${words}; ((u32)words != 0) | (words >> 32 == ${this.#stopId()}); })`;
    if (this.#tellsOthers) {
      unit.outer.set("stopped", "SHARED u32 stopped;");
      unit.emit(`if (thread == 0) stopped = ${isOver};`);
      this.#meet(true);
    } else {
      unit.emit(`if (${isOver}) return;`);
    }
    // The last team of each run polls, so that small launches never do.
    const polls = `(~(${this.team(0)} + ${this.team(1)} + ${this.team(2)}) % ${TEAMS_PER_POLL}u | thread) == 0`;
    unit.emit(`if (${polls} && ${this.poll()}) ${this.#setStopWord()};`);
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

  exitAfterFault(): void {
    this.#unit.emit(
      `if (__hip_atomic_load(${this.#unit.pointer({ what: "errorWord" }, "u32")}, RELAXED, AGENT)) return;`,
    );
  }

  barrier(statement: Statement): void {
    this.#meet(this.#checkpoints === "all" || this.#checkpoints.has(statement));
  }

  /** An expression that is not 0 if the kernel is to stop. One thread at a time reads the host's flag. */
  poll(): string {
    const unit = this.#unit;
    const [stop, turn] = [STREAM_WORDS.stop, STREAM_WORDS.relay].map((offset) => `&words[${offset / 4}]`);
    const body = (): string => `u32 raised = __hip_atomic_load(${stop}, RELAXED, AGENT) == id;
  if (!__hip_atomic_load(${turn}, RELAXED, AGENT) && !__hip_atomic_exchange(${turn}, 1, RELAXED, AGENT)) {
    raised = __hip_atomic_load(flag, __ATOMIC_ACQUIRE, SYSTEM);
    __hip_atomic_store(${turn}, 0, RELAXED, AGENT);
  }
  return raised;`;
    const places = [unit.pointer({ what: "errorWord" }, "u32"), unit.pointer({ what: "stopFlag" }, "u32")];
    return unit.call("poll", "u32 (GLOBAL u32 *words, GLOBAL u32 *flag, u32 id)", body, ...places, this.#stopId());
  }

  /** The caller then ends the thread. */
  stop(): void {
    this.#unit.emit(`${this.#setStopWord()};`);
    this.#tellOthers();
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
    this.#tellOthers();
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

  #meet(checks: boolean): void {
    this.#unit.emit("barrier();");
    if (checks) this.#unit.emit("if (__hip_atomic_load(&stopped, RELAXED, WORKGROUP)) return;");
  }

  #tellOthers(): void {
    if (this.#tellsOthers) this.#unit.emit("__hip_atomic_exchange(&stopped, 1, RELAXED, WORKGROUP);");
  }

  #stopId(): string {
    return this.#unit.param({ what: "stopId" }, "u32");
  }

  #setStopWord(): string {
    const word = `${this.#unit.pointer({ what: "errorWord" }, "u32")} + ${STREAM_WORDS.stop / 4}`;
    return `__hip_atomic_store(${word}, ${this.#stopId()}, RELAXED, AGENT)`;
  }

  #fromLane(type: Reduction["type"], value: string, lane: string): string {
    const body = (): string =>
      `union { ${type} whole; int words[sizeof(${type}) / 4]; } bits = {value};
  for (u32 at = 0; at < sizeof(${type}) / 4; at++) bits.words[at] = __builtin_amdgcn_ds_bpermute(lane * 4, bits.words[at]);
  return bits.whole;`;
    return this.#unit.call(`from_lane_${type}`, `${type} (${type} value, u32 lane)`, body, value, lane);
  }
}

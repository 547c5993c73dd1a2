import type { Value } from "@offload-ts/compiler/ir";
import { FAULT_RECORD, LOG_LINE, MAX_LOG_LINES, STREAM_WORDS, TEAMS_PER_POLL } from "../gpu/signature.ts";
import type { Writer } from "./writer.ts";

/** 2^20 nanoseconds. */
const PERIOD_BITS = 20;

/** The code through which a kernel fails, stops and logs. */
export class Reports {
  readonly #writer: Writer;
  readonly #errorWord: string;
  readonly #logLineWords: number;
  /** All faults lead to one place, with the record's words in these registers. */
  #faults: { readonly label: string; readonly site: string; readonly low: string; readonly high: string } | undefined;

  /**
   * Emits the test on entry. It may be served by the multiprocessor's cache, which each launch finds empty, and which
   * sees the stop word change when a team of that multiprocessor stores it. `axes` are those that the grid and its teams have.
   */
  constructor(writer: Writer, logLineWords: number, axes: readonly string[]) {
    this.#writer = writer;
    this.#logLineWords = logLineWords;
    this.#errorWord = writer.pointer({ what: "errorWord" });
    const [error, stop] = [writer.scratch("u32"), writer.scratch("u32")];
    const both = writer.define("i64", "ld.relaxed.cta.global.u64", `[${this.#errorWord}]`);
    writer.emit(`mov.b64 {${error}, ${stop}}, ${both}`);
    const stopped = writer.define("bool", "setp.eq.u32", stop, this.#stopId());
    writer.emit(`@${writer.define("bool", "setp.ne.or.u32", error, 0, stopped)} exit`);
    this.#pollForOthers(axes);
  }

  exitAfterFault(): void {
    const writer = this.#writer;
    const word = writer.define("u32", "ld.relaxed.gpu.global.u32", `[${this.#errorWord}]`);
    writer.emit(`@${writer.define("bool", "setp.ne.u32", word, 0)} exit`);
  }

  /** A word that is not 0 if the kernel is to stop. The first thread to ask in each period reads the host's flag. */
  poll(): string {
    const writer = this.#writer;
    const [done, raised] = [writer.newLabel(), writer.scratch("u32")];
    const wordAt = (offset: number): string => `[${this.#errorWord}+${offset}]`;
    const stop = writer.define("u32", "ld.relaxed.gpu.global.u32", wordAt(STREAM_WORDS.stop));
    const last = writer.define("u32", "ld.relaxed.gpu.global.u32", wordAt(STREAM_WORDS.relay));
    const period = writer.define("u32", "shr.u32", writer.define("u32", "mov.u32", "%globaltimer_lo"), PERIOD_BITS);
    writer.emit(`selp.u32 ${raised}, 1, 0, ${writer.define("bool", "setp.eq.u32", stop, this.#stopId())}`);
    writer.emit(`@${writer.define("bool", "setp.eq.u32", last, period)} bra ${done}`);
    const before = writer.define("u32", "atom.global.exch.b32", wordAt(STREAM_WORDS.relay), period);
    writer.emit(`@${writer.define("bool", "setp.eq.u32", before, period)} bra ${done}`);
    writer.emit(`ld.relaxed.sys.global.u32 ${raised}, [${writer.pointer({ what: "stopFlag" })}]`);
    writer.place(done);
    return raised;
  }

  stop(): void {
    this.#writer.emit(this.#setStopWord());
    this.#writer.emit("exit");
  }

  #stopId(): string {
    return this.#writer.define("u32", "ld.param.u32", this.#writer.param({ what: "stopId" }, "u32"));
  }

  #setStopWord(): string {
    return `st.relaxed.gpu.global.u32 [${this.#errorWord}+${STREAM_WORDS.stop}], ${this.#stopId()}`;
  }

  /** The last team of each run polls, so that small launches never do. */
  #pollForOthers(axes: readonly string[]): void {
    const writer = this.#writer;
    const done = writer.newLabel();
    const skipUnlessZero = (value: string): void =>
      writer.emit(`@${writer.define("bool", "setp.ne.u32", value, 0)} bra ${done}`);
    // Most warps leave at the first test.
    for (const axis of axes) skipUnlessZero(writer.define("u32", "mov.u32", `%tid.${axis}`));
    const team = axes
      .map((axis) => writer.define("u32", "mov.u32", `%ctaid.${axis}`))
      .reduce((sum, index) => writer.define("u32", "add.u32", sum, index));
    skipUnlessZero(writer.define("u32", "and.b32", writer.define("u32", "not.b32", team), TEAMS_PER_POLL - 1));
    const raised = writer.define("bool", "setp.ne.u32", this.poll(), 0);
    writer.emit(`@${raised} ${this.#setStopWord()}`);
    writer.place(done);
  }

  fault(site: number, [low, high]: readonly [Value, Value]): void {
    const writer = this.#writer;
    const word = (): string => writer.scratch("u32");
    this.#faults ??= { label: writer.newLabel(), site: word(), low: word(), high: word() };
    writer.emit(`mov.u32 ${this.#faults.site}, ${site}`);
    writer.emit(`mov.u32 ${this.#faults.low}, ${writer.operand(low)}`);
    writer.emit(`mov.u32 ${this.#faults.high}, ${writer.operand(high)}`);
    writer.emit(`bra ${this.#faults.label}`);
  }

  /** Emits the place where faults lead, if there were any. The first thread to get there writes the record. */
  finish(): void {
    if (this.#faults === undefined) return;
    const writer = this.#writer;
    const { label, site, low, high } = this.#faults;
    writer.place(label);
    const before = writer.define("u32", "atom.global.exch.b32", `[${this.#errorWord}]`, 1);
    writer.emit(`@${writer.define("bool", "setp.ne.u32", before, 0)} exit`);
    const record = writer.pointer({ what: "faultRecord" });
    const words = { site, low, high, tag: writer.define("u32", "ld.param.u32", writer.param({ what: "tag" }, "u32")) };
    for (const [name, word] of Object.entries(words)) {
      writer.emit(`st.global.u32 [${record}+${4 * FAULT_RECORD[name as keyof typeof words]}], ${word}`);
    }
    writer.emit("exit");
  }

  log(site: number, values: readonly Value[]): void {
    const writer = this.#writer;
    const full = writer.newLabel();
    const number = writer.define("i64", "atom.global.add.u64", `[${writer.pointer({ what: "logCounter" })}]`, 1);
    writer.emit(`@${writer.define("bool", "setp.ge.u64", number, MAX_LOG_LINES)} bra ${full}`);
    const line = writer.define(
      "i64",
      "mad.lo.s64",
      number,
      4 * this.#logLineWords,
      writer.pointer({ what: "logLines" }),
    );
    const write = (opcode: string, position: number, word: string | number): void =>
      writer.emit(`${opcode}.global.u32 [${line}+${4 * position}], ${writer.define("u32", "mov.u32", word)}`);

    write("st", LOG_LINE.count, values.length);
    for (const [position, value] of values.entries()) write("st", LOG_LINE.values + position, writer.operand(value));
    // The host is watching the mark, and must not see it before the rest.
    writer.emit("membar.sys");
    write("st.volatile", LOG_LINE.mark, site + 1);
    writer.place(full);
  }
}

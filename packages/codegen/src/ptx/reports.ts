import type { Value } from "@offload-ts/compiler/ir";
import { FAULT_RECORD, LOG_LINE, MAX_LOG_LINES } from "../gpu/signature.ts";
import type { Writer } from "./writer.ts";

/** The code through which a kernel fails and logs. */
export class Reports {
  readonly #writer: Writer;
  readonly #errorWord: string;
  readonly #logLineWords: number;
  /** All faults lead to one place, with the record's words in these registers. */
  #faults: { readonly label: string; readonly site: string; readonly low: string; readonly high: string } | undefined;

  /** Emits the test on entry. It may be served by the multiprocessor's cache, which each launch finds empty. */
  constructor(writer: Writer, logLineWords: number) {
    this.#writer = writer;
    this.#logLineWords = logLineWords;
    this.#errorWord = writer.pointer({ what: "errorWord" });
    this.stopAfterFault("cta");
  }

  stopAfterFault(scope: "cta" | "gpu"): void {
    const writer = this.#writer;
    const word = writer.define("u32", `ld.relaxed.${scope}.global.u32`, `[${this.#errorWord}]`);
    writer.emit(`@${writer.define("bool", "setp.ne.u32", word, 0)} exit`);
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

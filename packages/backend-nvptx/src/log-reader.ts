import { LOG_LINE, MAX_LOG_LINES } from "@offload-ts/codegen/ptx";
import type { Report } from "@offload-ts/core/plugin";
import type { Block } from "./memory/pinned-pool.ts";

/** The block starts with the count of lines, which is copied there when the kernel has ended. */
const COUNT_WORDS = 2;
const STILL_RUNNING = 0xffffffff;

/** Reads one launch's `console.log` lines from pinned memory, while the kernel writes them. */
export class LogReader {
  readonly block: Block;
  readonly #report: Report;
  readonly #lineWords: number;
  #linesRead = 0;

  static bytesFor(lineWords: number): number {
    return 4 * (COUNT_WORDS + MAX_LOG_LINES * lineWords);
  }

  constructor(block: Block, lineWords: number, report: Report) {
    this.block = block;
    this.#report = report;
    this.#lineWords = lineWords;
    block.bytes.fill(0, 0, LogReader.bytesFor(lineWords));
    block.words.fill(STILL_RUNNING, 0, COUNT_WORDS);
  }

  /** Where the kernel puts its first line. */
  get address(): number {
    return this.block.address + 4 * COUNT_WORDS;
  }

  /** Reports the new lines, and returns whether the kernel has ended. */
  read(): boolean {
    const { words } = this.block;
    const ended = words[1] !== STILL_RUNNING;
    while (this.#linesRead < MAX_LOG_LINES) {
      const line = COUNT_WORDS + this.#linesRead * this.#lineWords;
      const mark = words[line + LOG_LINE.mark]!;
      if (mark === 0) break;
      const values = line + LOG_LINE.values;
      this.#linesRead++;
      this.#report.log(mark - 1, words.subarray(values, values + words[line + LOG_LINE.count]!));
    }
    const dropped = ended ? words[0]! + words[1]! * 2 ** 32 - this.#linesRead : 0;
    if (dropped > 0) this.#report.dropped(dropped);
    return ended;
  }
}

import { LOG_LINE, MAX_LOG_LINES, type Signature, STATUS } from "@offload-ts/codegen/wgsl/signature";
import type { Launch, Partials } from "@offload-ts/core/plugin";
import { USAGE } from "./flags.ts";
import { Memory } from "./memory/memory.ts";
import type { Stream } from "./stream.ts";

const STATUS_USAGE = USAGE.STORAGE | USAGE.UNIFORM | USAGE.COPY_SRC | USAGE.COPY_DST;
const FIRST_BYTES = 2 ** 18;
const PARTIALS = { i32: Int32Array, i64: BigInt64Array, f32: Float32Array, f64: Float64Array };

/** A launch that has something to report, and its room among the reports' words. */
export interface Ticket {
  readonly tag: number;
  readonly partials: number;
  readonly log: number;
  readonly teams: number;
  readonly signature: Signature;
  readonly launch: Launch;
}

/** The buffer in which a stream's kernels fault, log and leave partial results. One copy reads a whole batch's. */
export class Status {
  memory: Memory;
  readonly #stream: Stream;
  #tickets: Ticket[] = [];
  #usedWords = 0;
  #lastTag = 0;
  /** The launches behind a fault did nothing. */
  #hasFaulted = false;

  constructor(stream: Stream) {
    this.#stream = stream;
    this.memory = new Memory(stream.device, FIRST_BYTES, STATUS_USAGE);
  }

  get hasNews(): boolean {
    return this.#tickets.length > 0;
  }

  /** The stream is idle. */
  recover(): void {
    this.memory.free();
    this.#hasFaulted = false;
  }

  /** It may replace `memory`. A launch that logs must be followed by `collect`. */
  reserve(signature: Signature, teams: number, launch: Launch): Ticket {
    const partialWords = 2 * teams * signature.reductions.length;
    const words = partialWords + MAX_LOG_LINES * signature.logLineWords;
    const fits = (): boolean => 4 * (STATUS.reports + this.#usedWords + words) <= this.memory.bytes;
    if (!fits() && this.hasNews) this.collect();
    if (!fits()) this.#grow(4 * (STATUS.reports + words));
    if (signature.logLineWords > 0) {
      this.#stream.encoder().clearBuffer(this.memory.buffer(this.#stream), 4 * STATUS.lines, 4);
    }
    this.#lastTag = (this.#lastTag + 1) >>> 0;
    const partials = this.#usedWords;
    const ticket = { tag: this.#lastTag, partials, log: partials + partialWords, teams, signature, launch };
    this.#tickets.push(ticket);
    this.#usedWords += words;
    return ticket;
  }

  /** Reads back the reports so far, and so makes their room free. */
  collect(): void {
    const tickets = this.#tickets;
    this.#stream.read(this.memory, 0, 4 * (STATUS.reports + this.#usedWords), (data) => this.#deliver(tickets, data));
    this.#tickets = [];
    this.#usedWords = 0;
  }

  #grow(bytes: number): void {
    const larger = new Memory(this.#stream.device, bytes, STATUS_USAGE);
    this.#stream.copy(larger, 0, this.memory, 0, 4 * STATUS.reports);
    this.#stream.freeAfterSubmit(this.memory);
    this.memory = larger;
  }

  #deliver(tickets: readonly Ticket[], data: ArrayBuffer): void {
    const words = new Uint32Array(data);
    for (const ticket of tickets) {
      if (this.#hasFaulted) return;
      const { signature, launch, teams } = ticket;
      const { report } = launch;
      if (signature.logLineWords > 0) deliverLog(ticket, words);
      this.#hasFaulted = words[STATUS.stopped] !== 0 && words[STATUS.tag] === ticket.tag;
      if (this.#hasFaulted) report.fault(words[STATUS.site]!, words[STATUS.low]!, words[STATUS.high]!);
      else if (signature.reductions.length > 0 && !launch.signal?.aborted) {
        const start = (position: number): number => 4 * (STATUS.reports + ticket.partials + 2 * teams * position);
        report.partials(signature.reductions.map((type, at): Partials => new PARTIALS[type](data, start(at), teams)));
      }
    }
  }
}

function deliverLog({ signature, launch: { report }, log }: Ticket, words: Uint32Array): void {
  const lines = words[STATUS.lines]!;
  for (let number = 0; number < Math.min(lines, MAX_LOG_LINES); number++) {
    const line = words.subarray(STATUS.reports + log + number * signature.logLineWords);
    report.log(line[LOG_LINE.mark]! - 1, line.subarray(LOG_LINE.values, LOG_LINE.values + line[LOG_LINE.count]!));
  }
  if (lines > MAX_LOG_LINES) report.dropped(lines - MAX_LOG_LINES);
}

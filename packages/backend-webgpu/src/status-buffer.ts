import { readFault, readLog, readPartials } from "@offload-ts/backend-kit";
import { MAX_LOG_LINES, type Signature, STATUS } from "@offload-ts/codegen/wgsl/signature";
import type { Launch } from "@offload-ts/core/plugin";
import { USAGE } from "./constants.ts";
import { Memory } from "./memory/memory.ts";
import type { Stream } from "./stream.ts";

export const STATUS_USAGE = USAGE.STORAGE | USAGE.UNIFORM | USAGE.COPY_SRC | USAGE.COPY_DST;
const FIRST_BYTES = 2 ** 18;

/** A launch that has something to report, and its room among the reports' words. */
export interface Reservation {
  readonly tag: number;
  readonly partials: number;
  readonly log: number;
  readonly teams: number;
  readonly signature: Signature;
  readonly launch: Launch;
}

/** The buffer in which a stream's kernels fault, log and leave partial results. One copy reads a whole batch's. */
export class StatusBuffer {
  memory: Memory;
  /** The `partials` of the last reservation. */
  lastPartials = 0;
  readonly #stream: Stream;
  #reservations: Reservation[] = [];
  #usedWords = 0;
  #lastTag = 0;
  /** The launches behind a fault did nothing. */
  #hasFaulted = false;

  constructor(stream: Stream) {
    this.#stream = stream;
    this.memory = new Memory(stream.device, FIRST_BYTES, STATUS_USAGE);
  }

  get hasReports(): boolean {
    return this.#reservations.length > 0;
  }

  /** The stream is idle. */
  recover(): void {
    this.memory.free();
    this.#hasFaulted = false;
  }

  /** It may replace `memory`. A launch that logs must be followed by `collect`. */
  reserve(signature: Signature, teams: number, launch: Launch): Reservation {
    const partialWords = 2 * teams * signature.reductions.length;
    const words = partialWords + MAX_LOG_LINES * signature.logLineWords;
    const fits = (): boolean => 4 * (STATUS.reports + this.#usedWords + words) <= this.memory.bytes;
    if (!fits() && this.hasReports) this.collect();
    if (!fits()) this.#grow(4 * (STATUS.reports + words));
    if (signature.logLineWords > 0) {
      this.#stream.encoder().clearBuffer(this.memory.buffer(this.#stream), 4 * STATUS.lines, 4);
    }
    this.#lastTag = (this.#lastTag + 1) >>> 0;
    const partials = this.#usedWords;
    this.lastPartials = partials;
    const reservation = { tag: this.#lastTag, partials, log: partials + partialWords, teams, signature, launch };
    this.#reservations.push(reservation);
    this.#usedWords += words;
    return reservation;
  }

  /** Reads back the reports so far, and so makes their room free. */
  collect(): void {
    const reservations = this.#reservations;
    this.#stream.read(this.memory, 0, 4 * (STATUS.reports + this.#usedWords), (data) =>
      this.#deliver(reservations, data),
    );
    this.#reservations = [];
    this.#usedWords = 0;
  }

  #grow(bytes: number): void {
    const larger = new Memory(this.#stream.device, bytes, STATUS_USAGE);
    this.#stream.copy(larger, 0, this.memory, 0, 4 * STATUS.reports);
    this.#stream.freeAfterSubmit(this.memory);
    this.memory = larger;
  }

  #deliver(reservations: readonly Reservation[], data: ArrayBuffer): void {
    const words = new Uint32Array(data);
    const reports = words.subarray(STATUS.reports);
    for (const { signature, launch, teams, tag, partials, log } of reservations) {
      if (this.#hasFaulted) return;
      const { logLineWords, reductions } = signature;
      if (logLineWords > 0) readLog(launch.report, reports.subarray(log), logLineWords, 0, words[STATUS.lines]);
      this.#hasFaulted = words[STATUS.stopped] !== 0 && readFault(launch.report, words.subarray(STATUS.tag), tag);
      if (this.#hasFaulted || reductions.length === 0 || launch.signal?.aborted) continue;
      readPartials(launch.report, reports.subarray(partials), reductions, teams);
    }
  }
}

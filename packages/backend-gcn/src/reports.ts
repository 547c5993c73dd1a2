/** What a stream's generated kernels tell the host: a fault, partial results and log lines, all in pinned memory. */
import { type AmdSignature, FAULT_RECORD, LOG_LINE, MAX_LOG_LINES, type StopFlag } from "@offload-ts/codegen/amd";
import type { Partials, Report } from "@offload-ts/core/plugin";
import type { Block } from "./memory/blocks.ts";

const PARTIAL_CLASSES = { i32: Int32Array, i64: BigInt64Array, f32: Float32Array, f64: Float64Array } as const;

/** A log's block starts with the 64 bits that count its lines. */
export const LOG_COUNTER_BYTES = 8;

export function logBytes({ logLineWords }: AmdSignature): number {
  return LOG_COUNTER_BYTES + 4 * MAX_LOG_LINES * logLineWords;
}

export interface Reporting {
  /** The stream's batch that holds the launch. */
  readonly batch: number;
  readonly signature: AmdSignature;
  readonly report: Report;
  readonly teams: number;
  readonly partials: Block | undefined;
  readonly log: Block | undefined;
  readonly flag: StopFlag<Block>;
}

interface Pending extends Reporting {
  readonly tag: number;
  linesRead: number;
  logEnded: boolean;
}

function linesCounted({ words }: Block): number {
  return Atomics.load(words, 0) + Atomics.load(words, 1) * 2 ** 32;
}

export class Reports {
  readonly faultRecord: Block;
  /** The name that the next launch puts in a fault record. It is never 0. */
  nextTag = 1;
  #pending: Pending[] = [];
  #faulted = false;

  constructor(faultRecord: Block) {
    this.faultRecord = faultRecord;
    this.clear();
  }

  /** For a launch that was just submitted with `nextTag`. */
  expect(launch: Reporting): void {
    this.#pending.push({ ...launch, tag: this.nextTag, linesRead: 0, logEnded: false });
    this.nextTag = (this.nextTag % 2 ** 30) + 1;
  }

  /** Passes on the lines written so far. Kernels run in order, so those before one that has begun to log have ended. */
  readLogs(): void {
    const running = this.#pending.findLastIndex(({ log }) => log !== undefined && linesCounted(log) > 0);
    for (let at = 0; at <= running; at++) this.#readLog(this.#pending[at]!, at < running);
  }

  complete(batch: number): void {
    while (this.#pending[0] !== undefined && this.#pending[0].batch <= batch) {
      const launch = this.#pending.shift()!;
      this.#readLog(launch, true);
      if (!this.#faulted) this.#conclude(launch);
    }
  }

  clear(): void {
    this.#pending = [];
    this.#faulted = false;
    this.faultRecord.words[FAULT_RECORD.tag] = 0;
  }

  #conclude({ tag, report, partials, signature, teams, flag }: Pending): void {
    const fault = this.faultRecord.words;
    this.#faulted = fault[FAULT_RECORD.tag] === tag;
    if (this.#faulted) {
      report.fault(fault[FAULT_RECORD.site]!, fault[FAULT_RECORD.low]!, fault[FAULT_RECORD.high]!);
    } else if (partials && !flag.isRaised()) {
      const { buffer, byteOffset } = partials.bytes;
      report.partials(
        signature.reductions.map(
          (type, at): Partials => new PARTIAL_CLASSES[type](buffer as ArrayBuffer, byteOffset + 8 * teams * at, teams),
        ),
      );
    }
  }

  #readLog(launch: Pending, ended: boolean): void {
    const { log, report, signature } = launch;
    if (log === undefined || launch.logEnded) return;
    for (; launch.linesRead < MAX_LOG_LINES; launch.linesRead++) {
      const line = LOG_COUNTER_BYTES / 4 + launch.linesRead * signature.logLineWords;
      const mark = Atomics.load(log.words, line + LOG_LINE.mark);
      if (mark === 0) break;
      const values = line + LOG_LINE.values;
      report.log(mark - 1, log.words.subarray(values, values + log.words[line + LOG_LINE.count]!));
    }
    launch.logEnded = ended;
    if (ended && linesCounted(log) > launch.linesRead) report.dropped(linesCounted(log) - launch.linesRead);
  }
}

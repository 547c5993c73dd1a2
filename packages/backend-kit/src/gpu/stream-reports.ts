import { FAULT_RECORD, MAX_LOG_LINES, STREAM_WORDS } from "@offload-ts/codegen/gpu";
import type { Report } from "@offload-ts/core/plugin";
import { readFault, readLog, readPartials } from "../reports.ts";
import type { Address, Block, Resource } from "./block-pool.ts";
import type { GpuDevice, PooledMemory } from "./device.ts";
import type { GpuSignature } from "./module.ts";
import type { StopFlag } from "./stop-flags.ts";

/** A log's block starts with the 64 bits that count its lines. */
export const LOG_COUNTER_BYTES = 8;

export function logBytes({ logLineWords }: GpuSignature): number {
  return LOG_COUNTER_BYTES + 4 * MAX_LOG_LINES * logLineWords;
}

/** A launch that may fault, reduce or log. */
export interface ReportingLaunch {
  readonly batch: number;
  readonly tag: number;
  readonly signature: GpuSignature;
  readonly report: Report;
  readonly flag: StopFlag;
  readonly teams: number;
  readonly partials: Block | undefined;
  readonly log: Block | undefined;
  linesRead: number;
}

/** The memory through which a stream's generated kernels report, and the launches that have yet to. */
export class StreamReports implements Resource {
  /** In device memory. A faulting kernel sets the first, and then generated kernels do nothing. */
  readonly words: Address;
  /** In device memory, for a GPU without atomics on the host's. */
  readonly logCounter: Address;
  readonly faultRecord: Block;
  /** Whether the stream has zeroed the words, since it was made or recovered. */
  areWordsZeroed = false;
  readonly #device: GpuDevice;
  readonly #wordsMemory: Resource;
  #partials: PooledMemory | undefined;
  #launches: ReportingLaunch[] = [];
  /** Those of them whose log has not ended. */
  #logging: ReportingLaunch[] = [];
  #lastTag = 0;
  #hasFaulted = false;

  constructor(device: GpuDevice) {
    const words = device.takeMemory(2 * STREAM_WORDS.end);
    try {
      this.faultRecord = device.pinned.take(16);
    } catch (error) {
      words.release();
      throw error;
    }
    this.#device = device;
    this.#wordsMemory = words;
    this.words = words.address;
    this.logCounter = words.address + Math.ceil(STREAM_WORDS.end / LOG_COUNTER_BYTES) * LOG_COUNTER_BYTES;
    this.reset();
  }

  /** How a kernel names its launch in the fault record: a small integer that is never 0. */
  nextTag(): number {
    this.#lastTag = (this.#lastTag % 2 ** 29) + 1;
    return this.#lastTag;
  }

  /** Device memory for the partial results of one launch after another. `retire` gets any that has become too small. */
  partialsOnDevice(bytes: number, retire: (memory: Resource) => void): PooledMemory {
    const old = this.#partials;
    if (old !== undefined && old.bytes >= bytes) return old;
    this.#partials = this.#device.takeMemory(bytes);
    if (old !== undefined) retire(old);
    return this.#partials;
  }

  expect(launch: ReportingLaunch): void {
    this.#launches.push(launch);
    if (launch.log !== undefined) this.#logging.push(launch);
  }

  /** Passes on the lines written so far. Kernels run in order, so those before one that has begun to log have ended. */
  readLogs(): void {
    const running = this.#logging.findLastIndex(({ log }) => Atomics.load(log!.words, LOG_COUNTER_BYTES / 4) !== 0);
    if (running < 0) return;
    for (const launch of this.#logging.splice(0, running)) readLines(launch, true);
    readLines(this.#logging[0]!, false);
  }

  /** Makes the reports of the launches up to that batch, which is complete. Those behind a fault did nothing. */
  complete(batch: number): void {
    const end = this.#launches.findIndex((launch) => launch.batch > batch);
    for (const launch of this.#launches.splice(0, end < 0 ? this.#launches.length : end)) {
      const { report, tag, partials, flag } = launch;
      if (launch === this.#logging[0]) readLines(this.#logging.shift()!, true);
      this.#hasFaulted ||= readFault(report, this.faultRecord.words, tag);
      if (partials === undefined || this.#hasFaulted || flag.block.words[0] !== 0) continue;
      readPartials(report, partials.bytes, launch.signature.reductions, launch.teams);
    }
  }

  /** Forgets the fault, and all that is unreported. The stream is idle. */
  reset(): void {
    this.#launches = [];
    this.#logging = [];
    this.#hasFaulted = this.areWordsZeroed = false;
    this.faultRecord.words[FAULT_RECORD.tag] = 0;
  }

  release(): void {
    this.faultRecord.release();
    this.#wordsMemory.release();
    this.#partials?.release();
  }
}

function readLines(launch: ReportingLaunch, hasEnded: boolean): void {
  const { words } = launch.log!;
  const total = hasEnded ? words[0]! + words[1]! * 2 ** 32 : undefined;
  const lines = words.subarray(LOG_COUNTER_BYTES / 4);
  launch.linesRead = readLog(launch.report, lines, launch.signature.logLineWords, launch.linesRead, total);
}

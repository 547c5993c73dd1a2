import { FAULT_RECORD, type Signature, type StopFlag } from "@offload-ts/codegen/ptx";
import type { Partials, Report } from "@offload-ts/core/plugin";
import type { LogReader } from "./log-reader.ts";
import type { Block, PinnedPool } from "./memory/pinned-pool.ts";
import type { Registration } from "./memory/registrations.ts";

const PARTIAL_CLASSES = { i32: Int32Array, i64: BigInt64Array, f32: Float32Array, f64: Float64Array } as const;

/** What one operation holds until it is complete. Instances are reused, so that a launch allocates nothing. */
export class Operation {
  serial = 0;
  next: Operation | undefined = undefined;
  /** A staged copy's bytes, or a launch's partial results. */
  block: Block | undefined = undefined;
  pin: Registration | undefined = undefined;
  report: Report | undefined = undefined;
  flag: StopFlag<Block> | undefined = undefined;
  log: LogReader | undefined = undefined;
  reductions: Signature["reductions"] | undefined = undefined;
  teams = 0;
}

/** A stream's incomplete operations, in order, as far as they hold memory or have something to report. */
export class InFlight {
  /** Of the latest operation submitted. */
  serial = 0;
  /** Of the latest operation known to be complete. */
  completed = 0;
  readonly #pinned: PinnedPool;
  readonly #fault: Uint32Array;
  #first: Operation | undefined;
  #last: Operation | undefined;
  #spare: Operation | undefined;
  #logs: LogReader[] = [];
  #faulted = false;

  constructor(pinned: PinnedPool, faultRecord: Block) {
    this.#pinned = pinned;
    this.#fault = faultRecord.words;
  }

  advance(): number {
    return ++this.serial;
  }

  /** Adds an operation, for the caller to fill in. */
  add(): Operation {
    const operation = this.#spare ?? new Operation();
    this.#spare = operation.next;
    operation.next = undefined;
    operation.serial = this.advance();
    if (this.#last === undefined) this.#first = operation;
    else this.#last.next = operation;
    this.#last = operation;
    return operation;
  }

  follow(log: LogReader): void {
    this.#logs.push(log);
  }

  /** Passes on the lines that running kernels have written, in the order of their launches. */
  readLogs(): void {
    while (this.#logs[0]?.read()) this.#logs.shift();
  }

  /** Reports and releases every operation up to that one. */
  complete(serial: number): void {
    this.readLogs();
    this.completed = Math.max(this.completed, serial);
    while (this.#first !== undefined && this.#first.serial <= serial) {
      try {
        if (!this.#faulted) this.#report(this.#first);
      } finally {
        this.#releaseFirst();
      }
    }
  }

  /** Releases everything unreported, and forgets the fault. The stream is idle. */
  clear(): void {
    while (this.#first !== undefined) this.#releaseFirst();
    this.#logs = [];
    this.#faulted = false;
    this.#fault[FAULT_RECORD.tag] = 0;
  }

  #report({ serial, report, block, reductions, teams, flag }: Operation): void {
    if (report === undefined) return;
    const fault = this.#fault;
    if (fault[FAULT_RECORD.tag] === tagOf(serial)) {
      this.#faulted = true;
      report.fault(fault[FAULT_RECORD.site]!, fault[FAULT_RECORD.low]!, fault[FAULT_RECORD.high]!);
    } else if (block !== undefined && reductions !== undefined && !flag!.isRaised()) {
      report.partials(reductions.map((type, position) => partialsIn(block, type, position, teams)));
    }
  }

  #releaseFirst(): void {
    const operation = this.#first!;
    this.#first = operation.next;
    if (this.#first === undefined) this.#last = undefined;
    if (operation.block !== undefined) this.#pinned.give(operation.block);
    if (operation.log !== undefined) this.#pinned.give(operation.log.block);
    if (operation.pin !== undefined) operation.pin.users--;
    operation.flag?.release();
    operation.flag = undefined;
    operation.block = operation.pin = operation.report = operation.log = operation.reductions = undefined;
    operation.next = this.#spare;
    this.#spare = operation;
  }
}

/** How a kernel names its launch in a fault record: a small whole number that is never 0. */
export function tagOf(serial: number): number {
  return (serial % 2 ** 30) + 1;
}

/** The room for a launch's partial results: 8 bytes for each team and reduction. */
export function partialBytes(reductions: number, teams: number): number {
  return reductions * teams * 8;
}

function partialsIn({ bytes }: Block, type: keyof typeof PARTIAL_CLASSES, position: number, teams: number): Partials {
  const offset = bytes.byteOffset + partialBytes(position, teams);
  return new PARTIAL_CLASSES[type](bytes.buffer as ArrayBuffer, offset, teams);
}

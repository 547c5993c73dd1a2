import { bytesOfElement, type LaneArray, type LaneKernel, type LaneValue, walk } from "@offload-ts/compiler/lanes";
import type { NumberType } from "@offload-ts/core/internal";
import { ARRAY_CLASSES } from "@offload-ts/core/plugin";
import { access, type Code, get, i32, op, select, set, when } from "./code.ts";
import { FRAME, JOB, LOG_RECORDS, paramsOf, roundUp, type WasmKernel } from "./layout.ts";
import { FRAME_ADDRESS, type Locals } from "./locals.ts";
import type { Place } from "./memory.ts";

export const FINISH: Code = op("return", i32(0));

const frame = get(FRAME_ADDRESS);
/** Read where it is needed, which is seldom, so that it does not hold a register. */
const job = access("i32.load", FRAME.job, frame);

/** The code that reads and writes a launch's job and a thread's frame. */
export class JobCode {
  readonly params: readonly number[];
  readonly constants: Uint8Array;
  readonly log: WasmKernel["log"];
  /** The frame's bytes up to the saved locals. */
  readonly fixedBytes: number;
  readonly #locals: Locals;
  readonly #lists: number;
  readonly #constantOffsets = new Map<number, number>();

  constructor(kernel: LaneKernel, locals: Locals) {
    this.#locals = locals;
    this.#lists = kernel.partials.length;
    this.params = paramsOf(kernel);
    this.constants = this.#packConstants(kernel.arrays);
    let words = 0;
    walk(kernel.body, (statement) => {
      if (statement.kind === "log") words = Math.max(words, statement.args.length);
    });
    const offset = roundUp(locals.frameBytes, 64);
    this.log = kernel.logs ? { offset, recordBytes: 4 * (2 + words) } : undefined;
    this.fixedBytes = offset + LOG_RECORDS * (this.log?.recordBytes ?? 0);
  }

  placeOf(array: LaneArray): Place {
    const { element } = array;
    const inJob = (field: number, offset = 0): Place => {
      const base = this.#locals.invariant(`job ${field}`, "i32", access("i32.load", field, job));
      return { element, base, offset };
    };
    switch (array.space) {
      case "scratch":
        return { element, base: frame, offset: FRAME.scratch + array.offset };
      case "constant":
        return inJob(JOB.constants, this.#constantOffsets.get(array.id)!);
      case "global":
        return inJob(JOB.cells + 8 * this.params.indexOf(array.param));
      case "partials":
        return inJob(JOB.cells + 8 * (this.params.length + array.list));
    }
  }

  slot(position: number): Code {
    return access("f64.load", JOB.cells + 8 * (this.params.length + this.#lists + position), job);
  }

  finishIfStopped(): Code {
    return when(access("i32.atomic.load", JOB.stopped, job), FINISH);
  }

  claim(): Code {
    const chunk = this.#locals.spare("chunk", "i32");
    return [
      set(chunk, access("i32.atomic.rmw.add", JOB.nextChunk, job, i32(1))),
      select(op("i32.lt_u", get(chunk), access("i32.load", JOB.chunks, job)), get(chunk), i32(-1)),
    ];
  }

  fault(site: number, low: LaneValue, high: LaneValue): Code {
    const earlier = access("i32.atomic.rmw.cmpxchg", JOB.faultSite, job, i32(0), i32(site + 1));
    const record = [
      access("i32.store", JOB.faultLow, job, this.#locals.read(low)),
      access("i32.store", JOB.faultHigh, job, this.#locals.read(high)),
    ];
    return [when(op("i32.eqz", earlier), record), access("i32.atomic.store", JOB.stopped, job, i32(1)), FINISH];
  }

  /** Each frame has its own ring, with one writer and one reader, so a line never waits. */
  logLine(site: number, words: readonly LaneValue[]): Code {
    const { offset, recordBytes } = this.log!;
    const written = access("i32.load", FRAME.logWritten, frame);
    const unread = op("i32.sub", written, access("i32.atomic.load", FRAME.logRead, frame));
    const record = this.#locals.spare("address", "i32");
    const fields = [i32(site), i32(words.length), ...words.map((word) => this.#locals.read(word))];
    const increment = (field: number): Code => op("drop", access("i32.atomic.rmw.add", field, frame, i32(1)));
    const append = [
      set(record, op("i32.add", frame, op("i32.mul", op("i32.and", written, i32(LOG_RECORDS - 1)), i32(recordBytes)))),
      fields.map((field, k) => access("i32.store", offset + 4 * k, get(record), field)),
      increment(FRAME.logWritten),
    ];
    return when(op("i32.lt_u", unread, i32(LOG_RECORDS)), append, increment(FRAME.logDropped));
  }

  #packConstants(arrays: readonly LaneArray[]): Uint8Array {
    const tables = arrays.filter((array) => array.space === "constant");
    let bytes = 0;
    for (const table of tables) {
      this.#constantOffsets.set(table.id, bytes);
      bytes += roundUp(table.data.length * bytesOfElement(table.element), 16);
    }
    const buffer = new ArrayBuffer(bytes);
    for (const { id, element, data } of tables) {
      const offset = this.#constantOffsets.get(id)!;
      new ARRAY_CLASSES[element as NumberType](buffer, offset).set(data);
    }
    return new Uint8Array(buffer);
  }
}

/** Reads the words in which a generated GPU kernel faults, logs and leaves partial results. */
import { FAULT_RECORD, LOG_LINE, MAX_LOG_LINES } from "@offload-ts/codegen/gpu";
import type { Partials, Report } from "@offload-ts/core/plugin";

const PARTIAL_CLASSES = { i32: Int32Array, i64: BigInt64Array, f32: Float32Array, f64: Float64Array } as const;

/** Reports the fault in a record of four words (tag, site, low, high), if it has this launch's tag, and says whether. */
export function readFault(report: Report, record: Uint32Array, tag: number): boolean {
  if (record[FAULT_RECORD.tag] !== tag) return false;
  report.fault(record[FAULT_RECORD.site]!, record[FAULT_RECORD.low]!, record[FAULT_RECORD.high]!);
  return true;
}

/** Reports a launch's partial results. The list of reduction `r` starts at byte `8 * teams * r` of `memory`. */
export function readPartials(
  report: Report,
  { buffer, byteOffset }: ArrayBufferView,
  types: readonly ("i32" | "i64" | "f32" | "f64")[],
  teams: number,
): void {
  const listAt = (type: keyof typeof PARTIAL_CLASSES, at: number): Partials =>
    new PARTIAL_CLASSES[type](buffer as ArrayBuffer, byteOffset + 8 * teams * at, teams);
  report.partials(types.map(listAt));
}

/**
 * Reports a launch's log from line `first` on, and returns the line to go on from. A line is its site plus one, its count
 * of values, and the values. While the kernel runs, leave out `total`: the log then ends at a line that starts with 0.
 */
export function readLog(report: Report, log: Uint32Array, lineWords: number, first: number, total?: number): number {
  let line = first;
  for (; line < Math.min(total ?? MAX_LOG_LINES, MAX_LOG_LINES); line++) {
    const words = log.subarray(line * lineWords);
    // The kernel stores the mark last, so this load acquires the rest.
    const mark = Atomics.load(words, LOG_LINE.mark);
    if (mark === 0) break;
    report.log(mark - 1, words.subarray(LOG_LINE.values, LOG_LINE.values + words[LOG_LINE.count]!));
  }
  if (total !== undefined && total > line) report.dropped(total - line);
  return line;
}

/** The launches of a radix sort, from the least significant digit up. */
import type { DeviceArray, ElementType } from "@offload-ts/core";
import type { Sequence } from "@offload-ts/core/internal";
import type { AnyArray } from "../arguments.ts";
import { queueOffsets } from "../scan/steps.ts";
import { type Strategy, strategyFor } from "../strategy.ts";
import { layoutOf, type Words, wordsOf } from "../words.ts";
import { CHUNK_RADIX, countChunks, scatterChunks } from "./chunks.ts";
import { shiftsOf } from "./ordinal.ts";
import type { Pass } from "./pass.ts";
import { countAllDigits, countTiles, MAX_SWEPT, scatterTiles } from "./tiles.ts";

interface Operand {
  readonly array: AnyArray;
  readonly type: ElementType;
}

/** Enough to share among a CPU's threads. More would only shorten the runs that each writes. */
const MAX_CHUNKS = 256;

function partsOf(strategy: Strategy, length: number): { radix: number; size: number; role: Pass["role"] } {
  if (strategy.kind === "chunks") {
    const size = Math.max(strategy.length, Math.ceil(length / MAX_CHUNKS));
    return { radix: CHUNK_RADIX, size, role: length <= size ? "alone" : "given" };
  }
  const size = strategy.threads * strategy.keys;
  const sweeps = strategy.forwardProgress && length <= MAX_SWEPT;
  return { radix: strategy.threads, size, role: length <= size ? "alone" : sweeps ? "look-back" : "given" };
}

/** The arrays are of one length, and lie apart. */
export function queueSort(sequence: Sequence, keys: Operand, values: Operand | undefined, descending: boolean): void {
  const { length } = keys.array;
  if (length < 2) return;
  const strategy = strategyFor(sequence.manifest);
  const { radix, size, role } = partsOf(strategy, length);
  const parts = Math.ceil(length / size);
  const shifts = shiftsOf(keys.type, radix);
  const flip = descending ? -1 : 0;
  const pass = { key: keys.type, value: values && layoutOf(values.type), role };
  const scatter = strategy.kind === "chunks" ? scatterChunks(pass) : scatterTiles(pass, strategy);

  const nothing = sequence.scratch("u32", 0);
  const buffersOf = (operand: Operand | undefined): Words[] =>
    operand === undefined
      ? [nothing, nothing]
      : [operand.array, sequence.scratch(operand.type, length)].map((array) => wordsOf(array, operand.type));
  const [keyBuffers, valueBuffers] = [buffersOf(keys), buffersOf(values)];

  // Each pass of a sweep has a histogram, a row for each tile and one for the ticket. One fill clears them all.
  const statusLength = (parts + 1) * radix;
  const lengths = { alone: 0, given: parts * radix, "look-back": shifts.length * (radix + statusLength) };
  const table = sequence.scratch("u32", lengths[role]);
  const [histograms, statuses] = [table.subarray(0, shifts.length * radix), table.subarray(shifts.length * radix)];
  if (role === "look-back") {
    void sequence.queue.fill(table, 0);
    sequence.run(countAllDigits(keys.type, radix), length, { counts: histograms, keys: keyBuffers[0]!, flip });
  }

  for (const [number, shift] of shifts.entries()) {
    const [from, to] = [number % 2, 1 - (number % 2)];
    const common = { keys: keyBuffers[from]!, size, shift, flip };
    if (role === "given") {
      const count = strategy.kind === "chunks" ? countChunks(keys.type) : countTiles(keys.type, strategy);
      sequence.run(count, { teams: [parts] }, { ...common, counts: table });
      queueOffsets(sequence, table, true);
    }
    const rowOf = (rows: DeviceArray<"u32">, width: number) => rows.subarray(number * width, (number + 1) * width);
    const tables =
      role === "look-back"
        ? { offsets: rowOf(histograms, radix), status: rowOf(statuses, statusLength) }
        : { offsets: table, status: nothing };
    const moved = { keysOut: keyBuffers[to]!, values: valueBuffers[from]!, valuesOut: valueBuffers[to]! };
    sequence.run(scatter, { teams: [parts] }, { ...common, ...tables, ...moved });
  }

  if (shifts.length % 2 === 0) return;
  for (const [given, spare] of [keyBuffers, valueBuffers]) void sequence.queue.copy(given!, spare!);
}

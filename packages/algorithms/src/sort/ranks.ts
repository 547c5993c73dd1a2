/** A stable counting sort of a tile by one digit, in a team that has a thread for each value of the digit. */
import { helper, type TeamItem } from "@offload-ts/compiler";
import { populationCount, unrolled } from "../words.ts";

/** A band is this many threads, which take a stretch of the tile, one key each in every round. */
export const BAND = 16;

export interface Ranked {
  /** For each of the thread's keys, its place in the sorted tile. */
  readonly places: number[];
  /** The first place of the digit that has the thread's number. */
  readonly start: number;
}

/**
 * `counters` has a row for each band, with a word for each digit. Its high half counts the band's keys so far, and its low
 * half has a bit for each thread that has the digit in this round. So one atomic sum both counts a key and matches it with
 * its peers, on any device, with no vote. `onCount` gets the count of the thread's digit as soon as that is known.
 */
export const rankTile = helper(
  (item: TeamItem, counters: Uint32Array, digits: readonly number[], onCount: (count: number) => void): Ranked => {
    const { thread, barrier, atomicAdd } = item;
    const radix = item.threads.x;
    const bands = radix / BAND;
    const lane = thread.x % BAND;
    const row = Math.floor(thread.x / BAND) * radix;
    unrolled(bands, (band) => {
      counters[band * radix + thread.x] = 0;
    });
    barrier();

    const ranks = unrolled(digits.length, (round) => {
      // Sums commute, so taking back the last round's bit needs no barrier of its own.
      if (round > 0) atomicAdd(counters, row + digits[round - 1]!, -(1 << lane));
      atomicAdd(counters, row + digits[round]!, (1 << BAND) + (1 << lane));
      barrier();
      const word = counters[row + digits[round]!]!;
      barrier();
      return (word >>> BAND) - populationCount((word & 0xffff) >>> lane);
    });

    let count = 0;
    const inEarlierBands = unrolled(bands, (band) => {
      const before = count;
      count += counters[band * radix + thread.x]! >>> BAND;
      return before;
    });
    onCount(count);
    const start = item.teamScan("+", count) - count;
    unrolled(bands, (band) => {
      counters[band * radix + thread.x] = start + inEarlierBands[band]!;
    });
    barrier();
    const places = unrolled(digits.length, (round) => (counters[row + digits[round]!]! + ranks[round]!) & 0xffff);
    return { places, start };
  },
  () => [BAND, populationCount, unrolled],
);

/** Sends each element to its place, a word at a time, and gives the thread every `threads`th one from its own number. */
export const exchange = helper(
  (
    { thread, threads, barrier }: TeamItem,
    staging: Uint32Array,
    places: number[],
    elements: number[][],
  ): number[][] => {
    const columns = unrolled(elements[0]!.length, (word) => {
      barrier();
      unrolled(places.length, (round) => {
        staging[places[round]!] = elements[round]![word]!;
      });
      barrier();
      return unrolled(places.length, (round) => staging[round * threads.x + thread.x]!);
    });
    return unrolled(places.length, (round) => unrolled(columns.length, (word) => columns[word]![round]!));
  },
  () => [unrolled],
);

/**
 * A radix sort's kernels for a GPU. A team sorts its tile in team memory, so that the keys of each digit leave together.
 * With a look-back this is Onesweep: one kernel counts all digits, and each pass then reads and writes the keys once.
 */
import { helper, kernel, type TeamItem } from "@offload-ts/compiler";
import type { ElementType } from "@offload-ts/core";
import { memoised } from "../memoised.ts";
import { takeTicket } from "../scan/look-back.ts";
import type { Tiles } from "../strategy.ts";
import { layoutOf, loadWords, storeWords, unrolled } from "../words.ts";
import { digitAt, ordinalFor, shiftsOf } from "./ordinal.ts";
import { countParams, digitFor, type Pass, scatterParams } from "./pass.ts";
import { BAND, exchange, rankTile } from "./ranks.ts";

/**
 * `status` has a row for each tile with a word for each digit, and then the next ticket. A word is 0, or one of these flags
 * and a count: of the tile's own keys, or of all that go before the next tile's.
 */
const OWN = 2 ** 30;
const THROUGH = 2 ** 31;

/** A count must fit below the flags. */
export const MAX_SWEPT = OWN - 1;

/** `counts` starts as zeros, and gets a row for each pass. The compiler gives each team a copy of it. */
export const countAllDigits = /* @__PURE__ */ memoised((key: ElementType, radix: number) => {
  const { word, width } = layoutOf(key);
  const [ordinalOf, shifts] = [ordinalFor(key), shiftsOf(key, radix)];
  return kernel(
    { counts: "u32[]", keys: `${word}[]`, flip: "i32" },
    ({ counts, keys, flip }, { i, atomicAdd }) => {
      const ordinal = ordinalOf(loadWords(keys, width, i), flip);
      unrolled(shifts.length, (pass) => {
        atomicAdd(counts, pass * radix + digitAt(ordinal, shifts[pass]!, radix), 1);
      });
    },
    {
      name: "sort (histogram)",
      unchecked: true,
      uses: () => [width, radix, shifts, ordinalOf, digitAt, loadWords, unrolled],
    },
  );
});

export const countTiles = /* @__PURE__ */ memoised((key: ElementType, { threads, keys: rounds }: Tiles) => {
  const { width } = layoutOf(key);
  const digitOf = digitFor(key, threads);
  return kernel(
    countParams(key),
    ({ counts, keys, shift, flip }, { team, teams, thread, shared, barrier, atomicAdd }) => {
      const length = Math.floor(keys.length / width);
      const placeOf = (round: number): number => (team.x * rounds + round) * threads + thread.x;
      const loaded = unrolled(rounds, (round) => loadWords(keys, width, Math.min(placeOf(round), length - 1)));
      const own = shared("u32", threads);
      own[thread.x] = 0;
      barrier();
      unrolled(rounds, (round) => {
        if (placeOf(round) < length) atomicAdd(own, digitOf(loaded[round]!, shift, flip), 1);
      });
      barrier();
      counts[thread.x * teams.x + team.x] = own[thread.x]!;
    },
    {
      name: "sort (count)",
      threads: [threads],
      unchecked: true,
      uses: () => [width, threads, rounds, digitOf, loadWords, unrolled],
    },
  );
});

/** Where the tile's first key with the thread's digit goes. The whole team calls it. */
const lookBack = /* @__PURE__ */ helper(
  (item: TeamItem, status: Uint32Array, totals: Uint32Array, tile: number, count: number): number => {
    const [digit, radix] = [item.thread.x, item.threads.x];
    let before = 0;
    if (tile === 0) {
      before = (item.teamScan("+", totals[digit]!) - totals[digit]!) & (OWN - 1);
    } else {
      let word = 0;
      for (let earlier = tile - 1; word < THROUGH; earlier = Math.max(earlier - (word === 0 ? 0 : 1), 0)) {
        word = item.atomicOr(status, earlier * radix + digit, 0);
        before = (before + word) & (OWN - 1);
      }
    }
    item.atomicExchange(status, tile * radix + digit, THROUGH | (before + count));
    return before;
  },
  () => [OWN, THROUGH],
);

export const scatterTiles = /* @__PURE__ */ memoised((pass: Pass, { threads, keys: rounds }: Tiles) => {
  const [keyWidth, valueWidth] = [layoutOf(pass.key).width, pass.value?.width ?? 0];
  const [isGiven, looksBack] = [pass.role === "given", pass.role === "look-back"];
  const settings = { threads, rounds, keyWidth, valueWidth, isGiven, looksBack };
  const digitOf = digitFor(pass.key, threads);
  return kernel(
    scatterParams(pass),
    ({ keysOut, valuesOut, keys, values, offsets, status, shift, flip }, item) => {
      const { threads, rounds, keyWidth, valueWidth, isGiven, looksBack } = settings;
      const { thread, teams } = item;
      const buffer = item.shared("u32", threads * Math.max(threads / BAND, rounds));
      const distances = item.shared("u32", threads);
      const length = Math.floor(keys.length / keyWidth);
      const tile = looksBack ? takeTicket(item, () => item.atomicAdd(status, teams.x * threads, 1)) : item.team.x;
      const first = (tile * threads + (thread.x & -BAND)) * rounds + (thread.x % BAND);
      const load = (array: Uint32Array, width: number): number[][] =>
        unrolled(rounds, (round) => loadWords(array, width, Math.min(first + round * BAND, length - 1)));

      // What lies past the end takes the greatest digit, and so stays at the end of the tile.
      const ownKeys = load(keys, keyWidth);
      const digits = unrolled(rounds, (round) => {
        const digit = digitOf(ownKeys[round]!, shift, flip);
        return first + round * BAND < length ? digit : threads - 1;
      });
      let count = 0;
      const { places, start } = rankTile(item, buffer, digits, (found) => {
        count = found;
        if (looksBack && tile > 0) item.atomicExchange(status, tile * threads + thread.x, OWN | count);
      });
      const sortedKeys = exchange(item, buffer, places, ownKeys);

      let offset = start;
      if (looksBack) offset = lookBack(item, status, offsets, tile, count);
      if (isGiven) offset = offsets[thread.x * teams.x + tile]!;
      distances[thread.x] = offset - start;
      item.barrier();
      const destinations = unrolled(rounds, (round) => {
        const distance = distances[digitOf(sortedKeys[round]!, shift, flip)]!;
        return Math.min((distance + round * threads + thread.x) >>> 0, length - 1);
      });
      const store = (array: Uint32Array, elements: number[][]): void => {
        unrolled(rounds, (round) => {
          const exists = (tile * rounds + round) * threads + thread.x < length;
          if (exists) storeWords(array, destinations[round]!, elements[round]!);
        });
      };
      store(keysOut, sortedKeys);
      // Loading the values only now leaves the registers for more keys.
      if (valueWidth > 0) store(valuesOut, exchange(item, buffer, places, load(values, valueWidth)));
    },
    {
      name: "sort (scatter)",
      threads: [threads],
      unchecked: true,
      uses: () => [
        settings,
        BAND,
        OWN,
        digitOf,
        takeTicket,
        rankTile,
        exchange,
        lookBack,
        loadWords,
        storeWords,
        unrolled,
      ],
    },
  );
});

/** A radix sort's kernels for a CPU: each thread counts and scatters a chunk, with a private counter for each digit. */
import { kernel } from "@offload-ts/compiler";
import type { ElementType } from "@offload-ts/core";
import { memoised } from "../memoised.ts";
import { layoutOf, loadWords, storeWords } from "../words.ts";
import { countParams, digitFor, type Pass, scatterParams } from "./pass.ts";

export const CHUNK_RADIX = 256;

export const countChunks = /* @__PURE__ */ memoised((key: ElementType) => {
  const { width } = layoutOf(key);
  const digitOf = digitFor(key, CHUNK_RADIX);
  return kernel(
    countParams(key),
    ({ counts, keys, size, shift, flip }, { team, teams }) => {
      const own = new Uint32Array(CHUNK_RADIX);
      const end = Math.min((team.x + 1) * size, Math.floor(keys.length / width));
      for (let at = team.x * size; at < end; at++) own[digitOf(loadWords(keys, width, at), shift, flip)]!++;
      for (let digit = 0; digit < CHUNK_RADIX; digit++) counts[digit * teams.x + team.x] = own[digit]!;
    },
    { name: "sort (count)", threads: [1], unchecked: true, uses: () => [CHUNK_RADIX, width, digitOf, loadWords] },
  );
});

/** A chunk never looks back. */
export const scatterChunks = /* @__PURE__ */ memoised((pass: Pass) => {
  const [keyWidth, valueWidth] = [layoutOf(pass.key).width, pass.value?.width ?? 0];
  const isAlone = pass.role === "alone";
  const digitOf = digitFor(pass.key, CHUNK_RADIX);
  return kernel(
    scatterParams(pass),
    ({ keysOut, valuesOut, keys, values, offsets, size, shift, flip }, { team, teams }) => {
      const next = new Uint32Array(CHUNK_RADIX);
      const end = Math.min((team.x + 1) * size, Math.floor(keys.length / keyWidth));
      if (isAlone) {
        for (let at = 0; at < end; at++) next[digitOf(loadWords(keys, keyWidth, at), shift, flip)]!++;
        for (let digit = 0, total = 0; digit < CHUNK_RADIX; digit++) {
          const count = next[digit]!;
          next[digit] = total;
          total += count;
        }
      } else {
        for (let digit = 0; digit < CHUNK_RADIX; digit++) next[digit] = offsets[digit * teams.x + team.x]!;
      }
      for (let at = team.x * size; at < end; at++) {
        const key = loadWords(keys, keyWidth, at);
        const place = next[digitOf(key, shift, flip)]!++;
        storeWords(keysOut, place, key);
        storeWords(valuesOut, place, loadWords(values, valueWidth, at));
      }
    },
    {
      name: "sort (scatter)",
      threads: [1],
      unchecked: true,
      uses: () => [CHUNK_RADIX, isAlone, keyWidth, valueWidth, digitOf, loadWords, storeWords],
    },
  );
});

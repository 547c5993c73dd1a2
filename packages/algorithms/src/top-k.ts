/**
 * Selection by delegates. Each block of the input is represented by its best element, and the best k of all lie in the k
 * blocks with the best delegates. With blocks of about sqrt(n / k), the input is read once, and two radix sorts of about
 * sqrt(n k) keys do the rest, whatever the data. Keys are ordinals, of which the best is the least.
 */
import { kernel } from "@offload-ts/compiler";
import { type DeviceArray, type ElementType, OffloadError, type Queue } from "@offload-ts/core";
import { checkCount, runSequence, type Sequence } from "@offload-ts/core/internal";
import {
  type AlgorithmOptions,
  type AnyArray,
  type Checked,
  checkArray,
  checkFlag,
  type HostArrayOf,
} from "./arguments.ts";
import { memoised } from "./memoised.ts";
import { ordinalFor, ordinalTypeOf } from "./sort/ordinal.ts";
import { queueSort } from "./sort/steps.ts";
import { type Layout, layoutOf, loadWords, storeWords, type Words, wordsOf } from "./words.ts";

export interface TopKOptions extends AlgorithmOptions {
  /** The least elements are the best. By default the greatest are, and NaN is greater than all. */
  readonly smallest?: boolean | undefined;
}

export interface TopK<Values> {
  readonly values: Values;
  readonly indices: Uint32Array;
}

/** With shorter blocks, or fewer elements, sorting them all is as quick. */
const MIN_BLOCK = 4;
const MIN_LENGTH = 4096;

const electDelegates = /* @__PURE__ */ memoised((type: ElementType) => {
  const { word, width } = layoutOf(type);
  const ordinalOf = ordinalFor(type);
  return kernel(
    { keys: `${word}[]`, indices: "u32[]", input: `${word}[]`, size: "u32", flip: "i32" },
    ({ keys, indices, input, size, flip }, { i }) => {
      const ordinalAt = (step: number): number[] => ordinalOf(loadWords(input, width, i * size + step), flip);
      // Each word is a plain minimum, which the compiler can share among lanes or threads.
      let high = 0xffffffff;
      for (let step = 0; step < size; step++) high = Math.min(high, ordinalAt(step)[width - 1]!);
      let low = 0xffffffff;
      if (width === 2) {
        for (let step = 0; step < size; step++) {
          const ordinal = ordinalAt(step);
          low = Math.min(low, ordinal[1] === high ? ordinal[0]! : 0xffffffff);
        }
      }
      storeWords(keys, i, width === 2 ? [low, high] : [high]);
      indices[i] = i;
    },
    { name: "topK (delegates)", unchecked: true, uses: () => [width, ordinalOf, loadWords, storeWords] },
  );
});

/** The candidates are the elements of `blocks`, which have 2^`shift` each, and then the input's last elements. */
const gatherCandidates = /* @__PURE__ */ memoised((type: ElementType) => {
  const { word, width } = layoutOf(type);
  const ordinalOf = ordinalFor(type);
  return kernel(
    { keys: `${word}[]`, indices: "u32[]", input: `${word}[]`, blocks: "u32[]", shift: "u32", flip: "i32" },
    ({ keys, indices, input, blocks, shift, flip }, { i }) => {
      const block = i >>> shift;
      const last = Math.floor(input.length / width) - indices.length + i;
      const at = block < blocks.length ? ((blocks[block]! << shift) | (i - (block << shift))) >>> 0 : last;
      storeWords(keys, i, ordinalOf(loadWords(input, width, at), flip));
      indices[i] = at;
    },
    { name: "topK (candidates)", unchecked: true, uses: () => [width, ordinalOf, loadWords, storeWords] },
  );
});

const gatherValues = /* @__PURE__ */ memoised(({ word, width }: Layout) =>
  kernel(
    { values: `${word}[]`, input: `${word}[]`, indices: "u32[]" },
    ({ values, input, indices }, { i }) => {
      storeWords(values, i, loadWords(input, width, indices[i]!));
    },
    { name: "topK (values)", unchecked: true, uses: () => [width, loadWords, storeWords] },
  ),
);

/** Gives the indices of the best, in order. Every sort is stable and starts in the order of the input, which breaks ties. */
function queueSelection(sequence: Sequence, from: Checked, k: number, flip: number): DeviceArray<"u32"> {
  const { type, length } = from;
  const input = wordsOf(from.array, type);

  function bestOf(count: number, fill: (lists: { keys: Words; indices: Words }) => void): DeviceArray<"u32"> {
    const [keys, indices] = [sequence.scratch(ordinalTypeOf(type), count), sequence.scratch("u32", count)];
    fill({ keys: wordsOf(keys, type), indices });
    queueSort(sequence, { array: keys, type: keys.type }, { array: indices, type: "u32" }, false);
    return indices.subarray(0, k);
  }

  const shift = Math.floor(Math.log2(length / k) / 2);
  const size = 2 ** shift;
  let [blocks, candidates] = [sequence.scratch("u32", 0), length];
  if (size >= MIN_BLOCK && length > MIN_LENGTH) {
    const count = Math.floor(length / size);
    blocks = bestOf(count, (lists) => sequence.run(electDelegates(type), count, { ...lists, input, size, flip }));
    queueSort(sequence, { array: blocks, type: "u32" }, undefined, false);
    // What is left after the last whole block has no delegate, and so is always among them.
    candidates = k * size + (length % size);
  }
  const args = { input, blocks, shift, flip };
  return bestOf(candidates, (lists) => sequence.run(gatherCandidates(type), candidates, { ...lists, ...args }));
}

/**
 * Resolves to the `k` greatest elements and their indices, the greatest first. Of equal ones, the earliest comes first.
 *
 * @example
 * const { values, indices } = await topK(device, scores, 10);
 */
export function topK<Input extends AnyArray>(
  on: Queue,
  input: Input,
  k: number,
  options?: TopKOptions,
): Promise<TopK<HostArrayOf<Input>>> {
  const call = { name: "topK", options, optionKeys: ["smallest"], written: [], hasResult: true };
  return runSequence(on, call, (sequence) => {
    const from = checkArray(sequence, "input", input);
    const { type, length } = from;
    const flip = checkFlag(sequence, "smallest") ? 0 : -1;
    if (checkCount("The k of topK", k) > length) {
      throw new OffloadError("ARGUMENT", `topK was asked for ${k} elements, but its input has only ${length}.`);
    }
    const values = sequence.scratch(type, k);
    let indices = sequence.scratch("u32", 0);
    if (k > 0) {
      sequence.map([from.array], []);
      indices = queueSelection(sequence, from, k, flip);
      const args = { values: wordsOf(values, type), input: wordsOf(from.array, type), indices };
      sequence.run(gatherValues(layoutOf(type)), k, args);
    }
    const result = { values: sequence.read(values), indices: sequence.read(indices) };
    // A read gives the bits of halves, but a Float16Array is answered in kind.
    const Half = type === "f16" && ArrayBuffer.isView(input) ? Reflect.get(globalThis, "Float16Array") : undefined;
    if (Half !== undefined) result.values = new Half(result.values.buffer);
    return () => result as TopK<HostArrayOf<Input>>;
  });
}

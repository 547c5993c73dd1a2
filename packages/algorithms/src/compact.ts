/**
 * Stream compaction, by a bit for each element and a scan of the counts of each word of those. Only the first kernel has
 * the program's function in it, so that is called once for each element, and fails before anything is written.
 */
import { kernel } from "@offload-ts/compiler";
import { type ElementType, OffloadError, type Queue } from "@offload-ts/core";
import { badArgument, runSequence } from "@offload-ts/core/internal";
import { type AlgorithmOptions, type AnyArray, checkArray, copyOf, type ElementOf, overlap } from "./arguments.ts";
import { sharedByText } from "./closures.ts";
import { memoised } from "./memoised.ts";
import { queueOffsets } from "./scan/steps.ts";
import { strategyFor } from "./strategy.ts";
import { type Layout, layoutOf, loadWords, populationCount, storeWords, unrolled, wordsOf } from "./words.ts";

type Keep = (value: number, index: number) => unknown;

function markKernel(keep: Keep, type: ElementType) {
  return kernel(
    { marks: "u32[]", counts: "u32[]", input: `${type as "f32"}[]` },
    ({ marks, counts, input }, { i }) => {
      const markOf = (count: number): number => {
        let bits = 0;
        for (let bit = 0; bit < count; bit++) bits |= (keep(input[32 * i + bit]!, 32 * i + bit) ? 1 : 0) << bit;
        return bits;
      };
      const left = input.length - 32 * i;
      const mark = left >= 32 ? markOf(32) : markOf(left);
      marks[i] = mark;
      counts[i] = populationCount(mark);
    },
    { name: "compact (mark)", uses: () => [keep, populationCount] },
  );
}

const markKernels = new WeakMap<Keep, (type: ElementType) => ReturnType<typeof markKernel>>();

function markKernelFor(keep: Keep, type: ElementType): ReturnType<typeof markKernel> {
  const kernels = markKernels.get(keep) ?? memoised((each: ElementType) => markKernel(keep, each));
  markKernels.set(keep, kernels);
  return kernels(type);
}

/** `ends` has the count of the marks up to the end of each word. */
function moveParams({ word }: Layout) {
  return { out: `${word}[]`, input: `${word}[]`, marks: "u32[]", ends: "u32[]" } as const;
}

/** A work item for each element, so that a GPU's neighbouring threads read and write neighbouring elements. */
const moveElements = /* @__PURE__ */ memoised((layout: Layout) => {
  const { width } = layout;
  return kernel(
    moveParams(layout),
    ({ out, input, marks, ends }, { i }) => {
      const words = loadWords(input, width, i);
      const fromHere = marks[i >>> 5]! >>> (i & 31);
      const place = Math.min((ends[i >>> 5]! - populationCount(fromHere)) >>> 0, i);
      if (fromHere & 1) storeWords(out, place, words);
    },
    { name: "compact (move)", unchecked: true, uses: () => [width, loadWords, storeWords, populationCount] },
  );
});

/** With fewer marks in a word, it is quicker to visit only those. */
const DENSE = 8;

/** A thread for each chunk of marks. */
const moveChunks = /* @__PURE__ */ memoised((layout: Layout, chunk: number) => {
  const { width } = layout;
  return kernel(
    moveParams(layout),
    ({ out, input, marks, ends }, { team }) => {
      const start = team.x * chunk;
      const end = Math.min(start + chunk, marks.length);
      let place = start === 0 ? 0 : ends[start - 1]!;
      const limit = ends[end - 1]!;
      for (let word = start; word < end; word++) {
        const mark = marks[word]! | 0;
        if (ends[word]! - place >= DENSE && ends[word]! < limit) {
          // No branch can be mispredicted: each element is stored, and one that is not kept is overwritten by the next.
          unrolled(32, (bit) => {
            storeWords(out, place, loadWords(input, width, 32 * word + bit));
            place = (place + ((mark >>> bit) & 1)) >>> 0;
          });
          continue;
        }
        for (let bits = mark; bits !== 0; bits &= bits - 1) {
          storeWords(out, place, loadWords(input, width, 32 * word + 31 - Math.clz32(bits & -bits)));
          place = (place + 1) >>> 0;
        }
      }
    },
    {
      name: "compact (move)",
      threads: [1],
      unchecked: true,
      uses: () => [DENSE, width, chunk, loadWords, storeWords, unrolled],
    },
  );
});

/**
 * Stores in `out`, in order, the elements of `input` for which `keep` holds, and resolves to their count. The rest of
 * `out` stays as it is. `keep` is in the kernel language.
 *
 * @example
 * const count = await compact(device, positive, x, (value) => value > 0);
 */
export function compact<Input extends AnyArray>(
  on: Queue,
  out: AnyArray,
  input: Input,
  keep: (value: ElementOf<Input>, index: number) => unknown,
  options?: AlgorithmOptions,
): Promise<number> {
  return runSequence(on, { name: "compact", options, optionKeys: [], written: [out], hasResult: true }, (sequence) => {
    const [to, from] = [checkArray(sequence, "output", out), checkArray(sequence, "input", input)];
    const { type, length } = from;
    if (typeof keep !== "function") throw badArgument("The test of compact", "a function, like (x) => x > 0", keep);
    if (to.type !== type && !(to.type === "u16" && (type === "f16" || type === "bf16"))) {
      const types = `The output of compact has ${to.type} elements, but its input has ${type}`;
      throw new OffloadError("ARGUMENT", `${types}. Give arrays of one type.`);
    }
    if (to.length < length) {
      const lengths = `The output of compact has ${to.length} elements, but its input has ${length}`;
      throw new OffloadError("ARGUMENT", `${lengths}. Give it room for all of them.`);
    }
    if (length === 0) return () => 0;

    const mark = markKernelFor(sharedByText(keep as Keep), type);
    sequence.map([from.array], [to.array]);
    const words = Math.ceil(length / 32);
    const [marks, ends] = [sequence.scratch("u32", words), sequence.scratch("u32", words)];
    sequence.run(mark, words, { marks, counts: ends, input: from.array as Float32Array });
    queueOffsets(sequence, ends, false);
    const source = overlap(to, from) ? copyOf(sequence, from) : from.array;
    const args = { out: wordsOf(to.array, type), input: wordsOf(source, type), marks, ends };
    const strategy = strategyFor(sequence.manifest);
    if (strategy.kind === "tiles") {
      sequence.run(moveElements(layoutOf(type)), length, args);
    } else {
      const teams = [Math.ceil(length / strategy.length)] as const;
      sequence.run(moveChunks(layoutOf(type), strategy.length / 32), { teams }, args);
    }
    const count = sequence.read(ends.subarray(-1));
    return () => count[0] as number;
  });
}

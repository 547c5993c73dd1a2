/** The project's targets for speed, as ratios between the rows of one run. */
import type { Benchmark } from "./benchmark.ts";
import {
  ALL_BENCHMARKS,
  BENCHMARKS,
  LARGE_PRODUCTS,
  LIBRARY_LOOPS,
  PLAIN_LOOPS,
  PRODUCTS,
} from "./benchmarks/index.ts";
import { CUPY, GPU_JS_ON_WASM, GPU_JS_ON_WEBGPU, JAX_JS_ON_WASM, TYPEGPU } from "./contestants/index.ts";
import { C, C_FAST_MATH, C_VECTOR_MATH, CUDA, FFTW, JAVASCRIPT, OPENBLAS, PYTORCH, type Row } from "./session.ts";
import { SOLVES } from "./studies/conjugate-gradients.ts";
import { GRAPH } from "./studies/launch.ts";
import { BARE_NODE, COMPILES, FIRST_RESULT, FORMATS, GCC } from "./studies/start-up.ts";

import { BY_HAND } from "./studies/webgpu.ts";

export interface Verdict {
  readonly subject: string;
  readonly value: number;
  /** The benchmark that gave the value, or how many did. */
  readonly at?: string;
  readonly target?: { readonly text: string; readonly met: boolean };
}

type Bound = { readonly least?: number; readonly most?: number };

export const NATIVE = "cpu:native";
export const WASM = "cpu:wasm";
export const NVPTX = "nvptx:";
export const WEBGPU = "webgpu:";

/** The targets for a CPU are for two cores, but for one, which is for this many. */
const MANY_CORES = 16;

/** A name that ends in a colon stands for a plugin's first device. */
export function rowOf(rows: readonly Row[], benchmark: string, name: string): Row | undefined {
  const matches = (contestant: string): boolean =>
    name.endsWith(":") ? contestant.startsWith(name) : contestant === name;
  return rows.find((each) => each.benchmark === benchmark && matches(each.contestant));
}

/** That row, if it ran. */
export function find(rows: readonly Row[], benchmark: string, name: string): (Row & { status: "ok" }) | undefined {
  const row = rowOf(rows, benchmark, name);
  return row?.status === "ok" ? row : undefined;
}

/** How many times as fast as `rival` that contestant was, if both ran. */
export function speedup(
  rows: readonly Row[],
  benchmark: string,
  contestant: string,
  rival: string,
): number | undefined {
  const [own, other] = [find(rows, benchmark, contestant), find(rows, benchmark, rival)];
  return own && other && other.milliseconds.median / own.milliseconds.median;
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

function verdict(subject: string, value: number | undefined, { least, most }: Bound, at?: string): Verdict[] {
  if (value === undefined) return [];
  const plain = { subject, value, ...(at !== undefined && { at }) };
  if (least !== undefined) return [{ ...plain, target: { text: `at least ${least}`, met: value >= least } }];
  if (most !== undefined) return [{ ...plain, target: { text: `at most ${most}`, met: value <= most } }];
  return [plain];
}

function subjectOf(contestant: string, rival: string): string {
  return [contestant, rival].map((name) => name.replace(/:$/, "")).join(" against ");
}

/** The geometric mean and the lowest of the speed-ups, over those of the group that both ran. */
function acrossGroup(
  group: readonly Benchmark[],
  rows: readonly Row[],
  contestant: string,
  rival: string,
  mean?: number,
  lowest?: number,
): Verdict[] {
  const ratios = group.flatMap(({ name }) => {
    const ratio = speedup(rows, name, contestant, rival);
    return ratio === undefined ? [] : [{ name, ratio }];
  });
  const [worst] = ratios.toSorted((a, b) => a.ratio - b.ratio);
  if (worst === undefined) return [];
  const subject = subjectOf(contestant, rival);
  const atLeast = (least: number | undefined): Bound => (least === undefined ? {} : { least });
  const average = geometricMean(ratios.map(({ ratio }) => ratio));
  return [
    ...verdict(`${subject}, geometric mean`, average, atLeast(mean), `${ratios.length} of ${group.length} kernels`),
    ...verdict(`${subject}, lowest`, worst.ratio, atLeast(lowest), worst.name),
  ];
}

/** The same over the basic kernels. */
function across(rows: readonly Row[], contestant: string, rival: string, mean?: number, lowest?: number): Verdict[] {
  return acrossGroup(BENCHMARKS, rows, contestant, rival, mean, lowest);
}

function onCpu(rows: readonly Row[], cores: number): Verdict[] {
  const onTwo = (bound: number): number | undefined => (cores === 2 ? bound : undefined);
  return [
    ...across(rows, NATIVE, C, cores >= MANY_CORES ? 1.2 : onTwo(1.5), onTwo(0.9)),
    ...across(rows, NATIVE, C_VECTOR_MATH),
    ...across(rows, WASM, JAVASCRIPT, onTwo(3)),
    ...across(rows, WASM, GPU_JS_ON_WASM, onTwo(1)),
    ...across(rows, WASM, JAX_JS_ON_WASM, onTwo(1)),
  ];
}

function solverSpeedup(rows: readonly Row[]): number | undefined {
  const [awaited, graph] = [find(rows, SOLVES.awaited, NVPTX), find(rows, SOLVES.graph, NVPTX)];
  return awaited && graph && awaited.milliseconds.median / graph.milliseconds.median;
}

function onGpu(rows: readonly Row[]): Verdict[] {
  const { triad, vectors, launch, batched } = BY_HAND;
  const faster = (benchmark: string, least: number): Verdict[] =>
    verdict(`nvptx against ${CUDA}`, speedup(rows, benchmark, NVPTX, CUDA), { least }, benchmark);
  const slower = (benchmark: string, most: number): Verdict[] =>
    verdict(`nvptx's time over that of ${CUDA}`, speedup(rows, benchmark, CUDA, NVPTX), { most }, benchmark);
  const share = (benchmark: string): Verdict[] =>
    verdict(
      "nvptx's share of the copy bandwidth",
      find(rows, benchmark, NVPTX)?.shareOfLimit,
      { least: 0.9 },
      benchmark,
    );
  return [
    across(rows, NVPTX, CUDA, 1, 0.85),
    faster("triad", 1.07),
    share("triad"),
    share("half-triad"),
    share("dot"),
    across(rows, NVPTX, CUPY),
    slower("launch, queued", 1.25),
    slower("launch, awaited", 2),
    slower(GRAPH, 1.2),
    verdict("nvptx with a graph against awaited reductions", solverSpeedup(rows), { least: 3 }, "conjugate-gradients"),
    faster("upload, first", 1),
    faster("upload, repeated", 4),
    verdict(`webgpu against ${vectors}`, speedup(rows, triad, WEBGPU, vectors), { least: 0.95 }, "triad"),
    verdict(
      `webgpu's time over that of ${batched}`,
      speedup(rows, launch, batched, WEBGPU),
      { most: 1.5 },
      "launch, queued",
    ),
    across(rows, WEBGPU, NVPTX, 0.8),
    across(rows, WEBGPU, GPU_JS_ON_WEBGPU, 1),
    across(rows, WEBGPU, TYPEGPU, 1),
  ].flat();
}

/** A textbook loop, with checks on, is to match what a user would otherwise reach for. */
function atLibrarySpeed(rows: readonly Row[], cores: number): Verdict[] {
  const onEach = (group: readonly Benchmark[], contestant: string, rival: string, least: number): Verdict[] =>
    group.flatMap(({ name }) =>
      verdict(subjectOf(contestant, rival), speedup(rows, name, contestant, rival), { least }, name),
    );
  const onGpus = ALL_BENCHMARKS.filter(({ onlyOn }) => onlyOn !== "cpu");
  // Over the basic kernels alone, these two would be a second target for the same figure.
  const ranOthers = ALL_BENCHMARKS.some((each) => !BENCHMARKS.includes(each) && rowOf(rows, each.name, NVPTX));
  return [
    acrossGroup(LIBRARY_LOOPS, rows, NVPTX, PYTORCH, 0.85, 0.5),
    onEach(PRODUCTS, NVPTX, PYTORCH, 0.7),
    verdict(subjectOf(NVPTX, PYTORCH), speedup(rows, "random-fill", NVPTX, PYTORCH), { least: 0.8 }, "random-fill"),
    ranOthers ? acrossGroup(onGpus, rows, NVPTX, CUDA, 2, 0.9) : [],
    ranOthers ? acrossGroup(PLAIN_LOOPS, rows, WEBGPU, NVPTX, 0.7) : [],
    acrossGroup(
      ALL_BENCHMARKS,
      rows,
      NATIVE,
      C_FAST_MATH,
      undefined,
      cores === 2 || cores >= MANY_CORES ? 0.9 : undefined,
    ),
    onEach(LARGE_PRODUCTS, NATIVE, OPENBLAS, 0.7),
  ].flat();
}

function ofAlgorithms(rows: readonly Row[], cores: number): Verdict[] {
  const against = (name: string, contestant: string, rival: string, bound: Bound): Verdict[] =>
    verdict(subjectOf(contestant, rival), speedup(rows, name, contestant, rival), bound, name);
  const onTwo = (least: number): Bound => (cores === 2 ? { least } : {});
  const onKeys = { sort: 1, scan: 0.9, compact: 0.9, "top-k": 1.5 };
  const share = (name: string): Verdict[] =>
    verdict(`${NATIVE}'s share of the copy bandwidth`, find(rows, name, NATIVE)?.shareOfLimit, onTwo(0.7), name);
  return [
    Object.entries({ ...onKeys, matmul: 0.75, "matmul-f16": 0.5, fft: 0.6, "fft-rows": 0.6 }).flatMap(
      ([name, least]) => [...against(name, NVPTX, PYTORCH, { least }), ...against(name, WEBGPU, PYTORCH, {})],
    ),
    against("sort", NATIVE, JAVASCRIPT, onTwo(5)),
    share("scan"),
    share("compact"),
    against("top-k", NATIVE, JAVASCRIPT, onTwo(3)),
    against("matmul", NATIVE, OPENBLAS, onTwo(0.7)),
    against("fft", NATIVE, FFTW, onTwo(0.5)),
    against("fft-rows", NATIVE, FFTW, onTwo(0.5)),
  ].flat();
}

function atStart(rows: readonly Row[]): Verdict[] {
  const compiles = Object.values(COMPILES).flatMap((benchmark) =>
    FORMATS.flatMap((format) =>
      verdict(
        `the time to ${format} over that of ${GCC}`,
        speedup(rows, benchmark, GCC, format),
        { most: 0.2 },
        benchmark,
      ),
    ),
  );
  const first = speedup(rows, FIRST_RESULT, BARE_NODE, "cpu");
  return [...compiles, ...verdict(`the time to a first result over that of ${BARE_NODE}`, first, { most: 5 })];
}

/** A target whose rows did not run has no verdict. */
export function judge(rows: readonly Row[], cores: number): Verdict[] {
  return [
    ...onCpu(rows, cores),
    ...onGpu(rows),
    ...atLibrarySpeed(rows, cores),
    ...ofAlgorithms(rows, cores),
    ...atStart(rows),
  ];
}

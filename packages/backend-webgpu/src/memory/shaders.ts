/** WebGPU copies and clears only whole words. These shaders do the rest, and leave the bytes around untouched. */
import type { Span } from "@offload-ts/core/plugin";
import { BINDING_ALIGNMENT, roundDown, roundUp } from "../constants.ts";
import type { Device } from "../device.ts";
import { createLayouts, type Pipeline } from "../pipeline.ts";
import type { Stream } from "../stream.ts";
import type { Memory } from "./memory.ts";

/** A device in compatibility mode may allow only half as many. */
const MOST_THREADS = 256;

function threadsOn({ found }: Device): number {
  return Math.min(MOST_THREADS, found.limits.maxComputeInvocationsPerWorkgroup);
}

/** The most for one dispatch. */
export const SHADER_BYTES = 16 * 2 ** 20;

/** Positions count bytes from the start of a binding. */
const CODE = `
struct Params { start: u32, end: u32, source: u32, even: u32, odd: u32 }

override threads: u32;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> words: array<u32>;
@group(0) @binding(2) var<storage> source: array<u32>;

fn put(word: u32, value: u32) {
  let at = 4u * word;
  if (at >= params.end) { return; }
  let before = params.start - min(at, params.start);
  let after = max(at + 4u, params.end) - params.end;
  let mask = (0xffffffffu << (8u * before)) & (0xffffffffu >> (8u * after));
  if (mask == 0xffffffffu) { words[word] = value; } else { words[word] = (words[word] & ~mask) | (value & mask); }
}

@compute @workgroup_size(threads) fn fill(@builtin(global_invocation_id) id: vec3u) {
  let word = params.start / 4u + id.x;
  put(word, select(params.even, params.odd, word % 2u == 1u));
}

@compute @workgroup_size(threads) fn copy(@builtin(global_invocation_id) id: vec3u) {
  let word = params.start / 4u + id.x;
  let next = 4u * word + 4u + params.source - params.start;
  let shift = 8u * (next % 4u);
  let last = arrayLength(&source) - 1u;
  let low = source[min(next / 4u - 1u, last)];
  let high = source[min(next / 4u, last)];
  put(word, (low >> shift) | ((high << 1u) << (31u - shift)));
}
`;

type Name = "fill" | "copy";

const pipelines = new WeakMap<Device, Partial<Record<Name, Pipeline>>>();

function pipelineFor(stream: Stream, entryPoint: Name): Pipeline {
  const known = pipelines.get(stream.device) ?? {};
  pipelines.set(stream.device, known);
  known[entryPoint] ??= stream.watch(`Compiling the ${entryPoint} shader`, (gpu) => {
    const bindings: GPUBufferBindingLayout[] = [{ type: "uniform", hasDynamicOffset: true }, { type: "storage" }];
    if (entryPoint === "copy") bindings.push({ type: "read-only-storage" });
    const [layouts, whole] = createLayouts(gpu, [new Map(bindings.entries())]);
    const layout = layouts[0]!;
    const module = gpu.createShaderModule({ code: CODE });
    const compute = { module, entryPoint, constants: { threads: threadsOn(stream.device) } };
    return { layout, pipeline: gpu.createComputePipeline({ layout: whole, compute }) };
  });
  return known[entryPoint];
}

function run(stream: Stream, name: Name, spans: readonly Span<Memory>[], pattern: Iterable<number>): void {
  const { pipeline, layout } = pipelineFor(stream, name);
  const [start, source = 0] = spans.map(({ offset }) => offset % BINDING_ALIGNMENT) as [number, number?];
  const end = start + spans[0]!.bytes;
  const block = new Uint32Array(8);
  block.set([start, end, source, ...pattern]);
  const resources = [
    { buffer: stream.params.buffer(stream), size: block.byteLength },
    ...spans.map(({ memory, offset, bytes }) => {
      const first = roundDown(offset, BINDING_ALIGNMENT);
      return { buffer: memory.buffer(stream), offset: first, size: roundUp(offset + bytes, 4) - first };
    }),
  ];
  const entries = resources.map((resource, binding) => ({ binding, resource }));
  const group = stream.watch(`Binding a ${name}`, (gpu) => gpu.createBindGroup({ layout, entries }));
  stream.dispatch(pipeline, group, block, [
    Math.ceil((end - roundDown(start, 4)) / (4 * threadsOn(stream.device))),
    1,
    1,
  ]);
}

/** Repeats bytes, the first of them at the start of the span. Their number divides 8, or covers the span. */
export function fillByShader(stream: Stream, to: Span<Memory>, pattern: Uint8Array): void {
  const eight = new Uint8Array(8);
  for (let at = 0; at < 8; at++) eight[(to.offset + at) % 8] = pattern[at % pattern.length]!;
  run(stream, "fill", [to], new Uint32Array(eight.buffer));
}

/** Between two buffers. */
export function copyByShader(stream: Stream, to: Span<Memory>, from: Span<Memory>): void {
  run(stream, "copy", [to, from], []);
}

import { type Device, kernel } from "offload-ts";
import { triad } from "../benchmarks/triad.ts";
import { type Effort, measure, queued, type Repeat } from "../measure.ts";
import { Absent } from "../peers.ts";
import { type Figures, nameOf, type Session, type Study, withRate } from "../session.ts";

/** The names of its benchmarks, and of the rival in each. */
export const BY_HAND = {
  triad: "webgpu triad",
  vectors: "WGSL, vec4f",
  launch: "webgpu launch",
  batched: "WGSL, one submit",
} as const;

const THREADS = 256;
const STORAGE_USAGE = 0x80 | 0x4 | 0x8;
const READBACK_USAGE = 0x1 | 0x8;
const MAP_READ = 0x1;

const count = kernel({ counts: "i32[]" }, ({ counts }, { i }) => {
  counts[i]! += 1;
});

const COUNT_WGSL = `
@group(0) @binding(0) var<storage, read_write> counts: array<i32>;
@compute @workgroup_size(${THREADS}) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x < arrayLength(&counts)) { counts[id.x] += 1; }
}`;

function triadWgsl(element: string): string {
  return `
@group(0) @binding(0) var<storage, read_write> a: array<${element}>;
@group(0) @binding(1) var<storage> b: array<${element}>;
@group(0) @binding(2) var<storage> c: array<${element}>;
override s: f32;
@compute @workgroup_size(${THREADS})
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) teams: vec3u) {
  let i = id.y * teams.x * ${THREADS}u + id.x;
  if (i < arrayLength(&a)) { a[i] = b[i] + s * c[i]; }
}`;
}

/** Dawn ends the process if this is collected before its objects are. */
let dawn: GPU | undefined;

async function openDawn(): Promise<GPUDevice> {
  const { create } = await import("webgpu");
  dawn ??= create([]);
  const adapter = await dawn.requestAdapter({ powerPreference: "high-performance" });
  if (adapter === null) throw new Absent("WebGPU has no adapter");
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  return adapter.requestDevice({ requiredLimits: { maxBufferSize, maxStorageBufferBindingSize } });
}

interface Shader {
  readonly code: string;
  readonly constants?: Record<string, number>;
  /** The first is the output, and is read back into. */
  readonly arrays: readonly [Float32Array | Int32Array, ...Float32Array[]];
  readonly threads: number;
}

/** Runs `timed` on a shader as one would by hand: any number of dispatches in one pass, and one submit. */
async function byHand<T>(
  { code, constants, arrays, threads }: Shader,
  timed: (repeat: Repeat) => Promise<T>,
): Promise<T> {
  const gpu = await openDawn();
  const compute = { module: gpu.createShaderModule({ code }), constants };
  const pipeline = await gpu.createComputePipelineAsync({ layout: "auto", compute });
  const buffers = arrays.map((array) => {
    const buffer = gpu.createBuffer({ size: array.byteLength, usage: STORAGE_USAGE });
    gpu.queue.writeBuffer(buffer, 0, array);
    return buffer;
  });
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const group = gpu.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const teams = Math.ceil(threads / THREADS);
  const rows = Math.ceil(teams / 2 ** 15);
  const result = await timed((times) => {
    const encoder = gpu.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    for (let time = 0; time < times; time++) pass.dispatchWorkgroups(Math.ceil(teams / rows), rows);
    pass.end();
    gpu.queue.submit([encoder.finish()]);
    return gpu.queue.onSubmittedWorkDone();
  });

  const [output] = arrays;
  const readback = gpu.createBuffer({ size: output.byteLength, usage: READBACK_USAGE });
  const encoder = gpu.createCommandEncoder();
  encoder.copyBufferToBuffer(buffers[0]!, readback);
  gpu.queue.submit([encoder.finish()]);
  await readback.mapAsync(MAP_READ);
  new Uint8Array(output.buffer).set(new Uint8Array(readback.getMappedRange()));
  gpu.destroy();
  return result;
}

async function raceTriad(session: Session, device: Device): Promise<void> {
  const { small, effort } = session.settings;
  const whole = triad.problem(small ? "small" : "gpu", false).args;
  const length = whole.a.length - (whole.a.length % 4);
  const args = {
    a: new Float32Array(length),
    b: whole.b.subarray(0, length),
    c: whole.c.subarray(0, length),
    s: whole.s,
  };
  const { a, b, c, s } = args;
  const check = triad.checker(args);
  const checked = async (run: () => Promise<Figures["milliseconds"]>): Promise<Figures> => {
    a.fill(0);
    const milliseconds = await run();
    const wrong = check({ args, result: undefined, runs: 1 });
    if (wrong !== undefined) throw new Error(`Wrong result: ${wrong}`);
    return withRate(milliseconds, { amount: (12 * length) / 1e9, unit: "GB" });
  };

  const benchmark = BY_HAND.triad;
  const forms = { "WGSL, f32": ["f32", length], [BY_HAND.vectors]: ["vec4f", length / 4] } as const;
  for (const [name, [element, threads]] of Object.entries(forms)) {
    const shader: Shader = { code: triadWgsl(element), constants: { s }, arrays: [a, b, c], threads };
    await session.add(benchmark, name, [], () => checked(() => byHand(shader, (repeat) => measure(repeat, effort))));
  }
  const timeOf = (name: string): number => session.find(benchmark, name)?.milliseconds.median ?? Infinity;
  const fastestFirst = Object.keys(forms).sort((left, right) => timeOf(left) - timeOf(right));
  const repeat = queued(() => device.run(triad.kernel as never, length as never, args as never));
  await session.add(benchmark, nameOf(device), fastestFirst, () =>
    checked(() => device.data({ to: [b, c], tofrom: [a] }, () => measure(repeat, effort))),
  );
}

async function raceLaunch(session: Session, device: Device): Promise<void> {
  const counts = new Int32Array(THREADS);
  type Around = (timed: (repeat: Repeat) => Promise<Figures["milliseconds"]>) => Promise<Figures["milliseconds"]>;
  const counted = async (around: Around, effort: Effort): Promise<Figures> => {
    let launches = 0;
    counts.fill(0);
    const milliseconds = await around((repeat) =>
      measure((times) => {
        launches += times;
        return repeat(times);
      }, effort),
    );
    if (counts.some((value) => value !== launches)) throw new Error(`Wrong result: not ${launches} launches`);
    return { milliseconds };
  };

  const { effort } = session.settings;
  const [benchmark, rival] = [BY_HAND.launch, BY_HAND.batched];
  const shader: Shader = { code: COUNT_WGSL, arrays: [counts], threads: THREADS };
  await session.add(benchmark, rival, [], () => counted((timed) => byHand(shader, timed), effort));
  const repeat = queued(() => device.run(count, THREADS, { counts }));
  await session.add(benchmark, nameOf(device), [rival], () =>
    counted((timed) => device.data({ tofrom: [counts] }, () => timed(repeat)), effort),
  );
}

/** A WebGPU device beside WGSL and WebGPU calls that are written by hand: on triad, and on the cost of a queued launch. */
export const webgpu: Study = {
  name: "webgpu",
  async run(session) {
    for (const device of session.settings.devices.filter(({ manifest }) => manifest.name === "webgpu")) {
      await raceTriad(session, device);
      await raceLaunch(session, device);
    }
  },
};

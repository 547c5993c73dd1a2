/** sort, scan, compact and topK of random `f32`s, beside PyTorch on a GPU and plain JavaScript on a CPU. */
import type { Device, DeviceArray } from "offload-ts";
import { compact, scan, sort, topK } from "offload-ts/algorithms";
import { type Benchmark, type Kind, POISON } from "../benchmark.ts";
import { PEERS } from "../contestants/index.ts";
import { countMisses, randomReals } from "../data.ts";
import { inTurn, measure, queued, type Spread } from "../measure.ts";
import { kindOf } from "../race.ts";
import { type Figures, JAVASCRIPT, nameOf, PYTORCH, type Session, type Study, withRate } from "../session.ts";
import { lengthOf } from "../sizes.ts";
import { limitName } from "./limits.ts";

const K = 100;

interface Arrays {
  readonly x: DeviceArray<"f32">;
  readonly out: DeviceArray<"f32">;
  readonly values: DeviceArray<"u32">;
}

interface Algorithm {
  readonly name: string;
  /** The least that one run can read and write, for each element. */
  readonly bytes: number;
  /** Gives the part of `out` that has the result. */
  javascript(out: Float32Array, x: Float32Array): Float32Array;
  /** Leaves the result at the start of `out`, or resolves to it. */
  run(device: Device, arrays: Arrays): Promise<unknown>;
  /** By default results must be equal. */
  tolerance?(length: number): number;
}

const isPositive = (value: number): boolean => value > 0;

/** The `K` greatest are kept in a heap, whose root is the least of them. */
function heapSelect(heap: Float32Array, x: Float32Array): Float32Array {
  heap.set(x.subarray(0, K));
  heap.sort();
  for (let i = K, least = heap[0]!; i < x.length; i++) {
    const value = x[i]!;
    if (value <= least) continue;
    let at = 0;
    for (let child = 1; child < K; at = child, child = 2 * at + 1) {
      if (child + 1 < K && heap[child + 1]! < heap[child]!) child++;
      if (heap[child]! >= value) break;
      heap[at] = heap[child]!;
    }
    heap[at] = value;
    least = heap[0]!;
  }
  return heap.sort().reverse();
}

const ALGORITHMS: readonly Algorithm[] = [
  {
    // Each run starts from a copy of the unsorted keys. JavaScript's has no values to move, and PyTorch's has indices.
    name: "sort",
    bytes: 16,
    javascript(out, x) {
      out.set(x);
      return out.sort();
    },
    run(device, { x, out, values }) {
      device.copy(out, x);
      return sort(device, out, { values });
    },
  },
  {
    name: "scan",
    bytes: 8,
    javascript(out, x) {
      for (let i = 0, total = 0; i < x.length; i++) out[i] = total += x[i]!;
      return out;
    },
    run: (device, { x, out }) => scan(device, out, x),
    tolerance: (length) => 1e-4 * Math.sqrt(length),
  },
  {
    // Half of the elements are kept.
    name: "compact",
    bytes: 6,
    javascript(out, x) {
      let count = 0;
      for (let i = 0; i < x.length; i++) if (x[i]! > 0) out[count++] = x[i]!;
      return out.subarray(0, count);
    },
    run: (device, { x, out }) => compact(device, out, x, isPositive),
  },
  {
    name: "top-k",
    bytes: 4,
    javascript: (out, x) => heapSelect(out.subarray(0, K), x),
    run: (device, { x }) => topK(device, x, K),
  },
];

/** All contestants of one kind get the same data. */
async function raceOn(kind: Kind, algorithm: Algorithm, session: Session): Promise<void> {
  const { name } = algorithm;
  const { small, odd, effort } = session.settings;
  const devices = session.settings.devices.filter(({ manifest }) => kindOf(manifest) === kind);
  if (devices.length === 0) return;
  const length = lengthOf(small ? "small" : kind, odd, { small: 5003, cpu: 2 ** 24, gpu: 2 ** 26 });
  const x = randomReals(length);
  const expected = algorithm.javascript(new Float32Array(length), x);
  const limit = small ? undefined : session.find(limitName("memory"), kind)?.rate?.value;

  function checked(milliseconds: Spread, result: Float32Array): Figures {
    const misses = countMisses(result, expected, algorithm.tolerance?.(length) ?? 0);
    if (misses > 0) throw new Error(`Wrong result: ${misses} elements differ`);
    const figures = withRate(milliseconds, { amount: (algorithm.bytes * length) / 1e9, unit: "GB" });
    return limit === undefined ? figures : { ...figures, shareOfLimit: figures.rate!.value / limit };
  }

  async function inJavaScript(): Promise<Figures> {
    const out = new Float32Array(length);
    const repeat = inTurn(() => algorithm.javascript(out, x));
    return checked(await measure(repeat, effort), out);
  }

  async function inPyTorch(): Promise<Figures> {
    const contestant = await PEERS.find((peer) => peer.name === PYTORCH)!.open(session.settings);
    const out = new Float32Array(expected.length).fill(POISON);
    const benchmark = { name, outputs: ["out"] } as unknown as Benchmark;
    const problem = { range: length, args: { out, x }, bytes: 0, flops: 0 };
    const { milliseconds, note } = await contestant({ benchmark, problem, effort });
    return { ...checked(milliseconds, out), note };
  }

  async function onDevice(device: Device): Promise<Figures> {
    using input = device.from(x);
    using out = device.alloc("f32", length);
    using values = device.alloc("u32", length);
    const run = (): Promise<unknown> => algorithm.run(device, { x: input, out, values });
    const result = (await run()) as { values?: Float32Array } | undefined;
    const milliseconds = await measure(queued(run), effort);
    return checked(milliseconds, result?.values ?? (await out.read()));
  }

  const rival = kind === "gpu" ? PYTORCH : JAVASCRIPT;
  await session.addPeer(name, rival, kind === "gpu" ? inPyTorch : inJavaScript);
  for (const device of devices) await session.add(name, nameOf(device), [rival], () => onDevice(device));
}

export const algorithms: readonly Study[] = ALGORITHMS.map((algorithm) => ({
  name: algorithm.name,
  async run(session) {
    for (const kind of ["cpu", "gpu"] as const) await raceOn(kind, algorithm, session);
  },
}));

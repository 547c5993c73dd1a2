/** matmul and fft, beside PyTorch on a GPU, and OpenBLAS and FFTW on a CPU. */
import { fromHalfBits, toHalfBits } from "@offload-ts/core/internal";
import type { Device, DeviceArray, Shaped } from "offload-ts";
import { fft, matmul } from "offload-ts/algorithms";
import { type Benchmark, type Kind, POISON, type Size } from "../benchmark.ts";
import { productChecker } from "../benchmarks/products.ts";
import { PEERS } from "../contestants/index.ts";
import { randomReals } from "../data.ts";
import { measure, queued, type Spread } from "../measure.ts";
import { kindOf } from "../race.ts";
import { FFTW, type Figures, nameOf, OPENBLAS, PYTORCH, type Session, type Study, withRate } from "../session.ts";
import { lengthOf, shapeOf } from "../sizes.ts";

interface Task {
  /** What the twins take. The first is the output. Halves are given to them as `f32`s. */
  readonly args: Record<string, Float32Array | number>;
  /** Of each array. */
  readonly shape: readonly number[];
  readonly flops: number;
  /** What is wrong with the output, if anything is. */
  check(): string | undefined;
}

interface Transform {
  readonly name: string;
  readonly twin: string;
  readonly type: "f32" | "f16";
  /** For each kind of device that it runs on. */
  readonly rivals: Partial<Record<Kind, string>>;
  task(size: Size, odd: boolean): Task;
  run(device: Device, arrays: readonly Shaped[]): Promise<void>;
}

function productIn(type: Transform["type"]): Pick<Transform, "type" | "task" | "run"> {
  const stored = (value: number): number => (type === "f16" ? fromHalfBits(type, toHalfBits(type, value)) : value);
  return {
    type,
    task(size, odd) {
      const n = lengthOf(size, odd, { small: 33, cpu: 2048, gpu: 4096 });
      const [a, b] = [randomReals(n * n).map(stored), randomReals(n * n).map(stored)];
      const args = { c: new Float32Array(n * n), a, b, n };
      const check = productChecker(args, type === "f16" ? 1e-3 : undefined);
      return { args, shape: [n, n], flops: 2 * n ** 3, check: () => check({ args, result: undefined, runs: 1 }) };
    },
    run: (device, [c, a, b]) => matmul(device, c!, a!, b!),
  };
}

/** One point of a row's transform, by the definition. The root turns by a product, and is made afresh now and then. */
function pointOf(row: Float32Array, k: number): [re: number, im: number] {
  const n = row.length / 2;
  const [turnRe, turnIm] = [Math.cos((2 * Math.PI * k) / n), -Math.sin((2 * Math.PI * k) / n)];
  let [re, im, rootRe, rootIm] = [0, 0, 1, 0];
  for (let j = 0; j < n; j++) {
    if (j % 1024 === 0) {
      rootRe = Math.cos((2 * Math.PI * ((j * k) % n)) / n);
      rootIm = -Math.sin((2 * Math.PI * ((j * k) % n)) / n);
    }
    re += row[2 * j]! * rootRe - row[2 * j + 1]! * rootIm;
    im += row[2 * j]! * rootIm + row[2 * j + 1]! * rootRe;
    const next = rootRe * turnRe - rootIm * turnIm;
    rootIm = rootRe * turnIm + rootIm * turnRe;
    rootRe = next;
  }
  return [re, im];
}

const SAMPLED_POINTS = 8;

/** A few points are compared with the definition, and the energy of all with Parseval's theorem. */
function fourierTask([rows, n]: readonly [number, number]): Task {
  const [y, x] = [new Float32Array(2 * rows * n), randomReals(2 * rows * n)];
  const energyOf = (array: Float32Array): number => array.reduce((sum, value) => sum + value * value, 0);
  const energy = n * energyOf(x);
  const samples = Array.from({ length: SAMPLED_POINTS }, () => {
    const [row, k] = [Math.floor(Math.random() * rows), Math.floor(Math.random() * n)];
    return { at: 2 * (row * n + k), point: pointOf(x.subarray(2 * row * n, 2 * (row + 1) * n), k) };
  });
  function check(): string | undefined {
    const isClose = ({ at, point: [re, im] }: (typeof samples)[number]): boolean =>
      Math.hypot(y[at]! - re, y[at + 1]! - im) <= 1e-5 * Math.sqrt(n);
    if (!samples.every(isClose)) return "a point differs";
    return Math.abs(energyOf(y) / energy - 1) <= 1e-5 ? undefined : "the energy differs";
  }
  return { args: { y, x, rows, n }, shape: [rows, 2 * n], flops: 5 * rows * n * Math.log2(n), check };
}

const FOURIER: Omit<Transform, "name" | "task"> = {
  twin: "fft",
  type: "f32",
  rivals: { cpu: FFTW, gpu: PYTORCH },
  run: (device, [y, x]) => fft(device, y!, x!),
};

const TRANSFORMS: readonly Transform[] = [
  { name: "matmul", twin: "naive-product", rivals: { cpu: OPENBLAS, gpu: PYTORCH }, ...productIn("f32") },
  { name: "matmul-f16", twin: "half-product", rivals: { gpu: PYTORCH }, ...productIn("f16") },
  {
    name: "fft",
    ...FOURIER,
    task: (size, odd) => fourierTask([1, lengthOf(size, odd, { small: 64, cpu: 2 ** 24, gpu: 2 ** 24 })]),
  },
  {
    name: "fft-rows",
    ...FOURIER,
    task: (size, odd) => fourierTask(shapeOf(size, odd, { small: [5, 64], cpu: [4096, 1024], gpu: [4096, 1024] })),
  },
];

/** All contestants of one kind get the same data. */
async function raceOn(kind: Kind, transform: Transform, session: Session): Promise<void> {
  const { name, twin, type } = transform;
  const { small, odd, effort } = session.settings;
  const devices = session.settings.devices.filter(({ manifest }) => kindOf(manifest) === kind);
  const rival = transform.rivals[kind];
  if (devices.length === 0 || rival === undefined) return;
  const { args, shape, flops, check } = transform.task(small ? "small" : kind, odd);
  const arrays = Object.values(args).filter((arg) => typeof arg !== "number");
  const output = arrays[0]!;

  function checked(milliseconds: Spread): Figures {
    const wrong = check();
    if (wrong !== undefined) throw new Error(`Wrong result: ${wrong}`);
    return withRate(milliseconds, { amount: flops / 1e9, unit: "Gflop" });
  }

  async function inRival(): Promise<Figures> {
    const contestant = await PEERS.find((peer) => peer.name === rival)!.open(session.settings);
    const benchmark = { name, twin, outputs: Object.keys(args).slice(0, 1) } as unknown as Benchmark;
    output.fill(POISON);
    const { milliseconds, note } = await contestant({
      benchmark,
      problem: { range: 0, args, bytes: 0, flops },
      effort,
    });
    return { ...checked(milliseconds), note };
  }

  async function onDevice(device: Device): Promise<Figures> {
    output.fill(POISON);
    const resident: DeviceArray[] = arrays.map(({ length }) => device.alloc(type, length));
    try {
      for (const [at, array] of arrays.entries()) {
        const held = type === "f16" ? new Uint16Array(array.length).map((_, i) => toHalfBits(type, array[i]!)) : array;
        device.copy(resident[at]!, held as never);
      }
      const shaped = resident.map((data) => ({ data, shape }));
      // The first call is not counted, nor the second, which compiles the tiled schedule.
      await transform.run(device, shaped);
      const milliseconds = await measure(
        queued(() => transform.run(device, shaped)),
        effort,
      );
      const result = (await resident[0]!.read()) as Float32Array | Uint16Array;
      for (let at = 0; at < output.length; at++)
        output[at] = type === "f16" ? fromHalfBits(type, result[at]!) : result[at]!;
      return checked(milliseconds);
    } finally {
      for (const array of resident) array.free();
    }
  }

  await session.addPeer(name, rival, inRival);
  for (const device of devices) await session.add(name, nameOf(device), [rival], () => onDevice(device));
}

export const transforms: readonly Study[] = TRANSFORMS.map((transform) => ({
  name: transform.name,
  async run(session) {
    for (const kind of ["cpu", "gpu"] as const) await raceOn(kind, transform, session);
  },
}));

import { kernel } from "offload-ts";
import type { Benchmark } from "../benchmark.ts";
import { countMisses, randomReals } from "../data.ts";
import { lengthOf } from "../sizes.ts";

const params = { pull: "f32[]", x: "f32[]", y: "f32[]", z: "f32[]", mass: "f32[]", softening: "f32" } as const;

type Bodies = Record<"pull" | "x" | "y" | "z" | "mass", Float32Array> & { softening: number };

const CHECKED_BODIES = 256;

function attract({ pull, x, y, z, mass, softening }: Bodies, i: number): void {
  let [ax, ay, az] = [0, 0, 0];
  for (let other = 0; other < mass.length; other++) {
    const dx = x[other]! - x[i]!;
    const dy = y[other]! - y[i]!;
    const dz = z[other]! - z[i]!;
    const squared = dx * dx + dy * dy + dz * dz + softening;
    const strength = mass[other]! / (squared * Math.sqrt(squared));
    ax += dx * strength;
    ay += dy * strength;
    az += dz * strength;
  }
  pull[3 * i] = ax;
  pull[3 * i + 1] = ay;
  pull[3 * i + 2] = az;
}

/** The acceleration of each body by all the others: bound by square roots and division. */
export const nBody: Benchmark<Bodies> = {
  name: "n-body",
  params,
  kernel: kernel(params, (bodies, { i }) => attract(bodies, i), { uses: () => [attract] }),
  outputs: ["pull"],
  boundBy: "arithmetic",
  problem(size, odd) {
    const n = lengthOf(size, odd, { small: 67, cpu: 4096, gpu: 2 ** 17 });
    const args = {
      pull: new Float32Array(3 * n),
      x: randomReals(n),
      y: randomReals(n),
      z: randomReals(n),
      mass: randomReals(n, 0.5 / n, 1.5 / n),
      softening: Math.fround(0.01),
    };
    return { range: n, args, bytes: 28 * n, flops: 18 * n * n };
  },
  javascript(bodies) {
    for (let i = 0; i < bodies.mass.length; i++) attract(bodies, i);
    return undefined;
  },
  // All pairs would take JavaScript minutes. So some bodies are compared, and the forces on all must cancel.
  checker(args) {
    const n = args.mass.length;
    const chosen = Array.from({ length: CHECKED_BODIES }, () => Math.floor(Math.random() * n));
    const expected = new Float32Array(3 * n);
    for (const i of chosen) attract({ ...args, pull: expected }, i);
    const ofChosen = (pull: Float32Array): Float32Array =>
      Float32Array.from(chosen.flatMap((i) => [...pull.subarray(3 * i, 3 * i + 3)]));
    return ({ args: { pull, mass } }) => {
      const net = Float64Array.of(0, 1, 2).map((axis) =>
        mass.reduce((sum, each, i) => sum + each * pull[3 * i + axis]!, 0),
      );
      if (countMisses(net, new Float64Array(3), 1e-5) > 0) return `the forces add up to ${net.join(", ")}`;
      const misses = countMisses(ofChosen(pull), ofChosen(expected), 1e-4);
      return misses === 0 ? undefined : `${misses} elements of pull differ`;
    };
  },
};

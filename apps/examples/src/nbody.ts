// A ball of stars collapsing under its own gravity, by the leapfrog method. Every star pulls on every other.
import { createRuntime, helper, kernel } from "offload-ts";

const [stars = 4096, steps = 100] = process.argv.slice(2).map(Number);
if (![stars, steps].every((n) => Number.isInteger(n) && n > 0)) {
  console.error("Usage: node nbody.js [stars] [steps], with positive whole numbers");
  process.exit(2);
}

const TIME_STEP = 0.005;
const SOFTENING = 0.01; // Keeps close encounters finite.

/** From star `i` to another. Arrays hold x, y and z for each star in turn. */
const separation = helper(
  (position: Float32Array, i: number, other: number) => {
    const x = position[3 * other]! - position[3 * i]!;
    const y = position[3 * other + 1]! - position[3 * i + 1]!;
    const z = position[3 * other + 2]! - position[3 * i + 2]!;
    return { x, y, z, nearness: 1 / Math.sqrt(x * x + y * y + z * z + SOFTENING) };
  },
  () => [SOFTENING],
);

const kick = kernel(
  { mass: "f32[]", position: "f32[]", velocity: "f32[]" },
  ({ mass, position, velocity }, { i }) => {
    let [ax, ay, az] = [0, 0, 0];
    for (let other = 0; other < mass.length; other++) {
      const { x, y, z, nearness } = separation(position, i, other);
      const pull = mass[other]! * nearness ** 3;
      ax += pull * x;
      ay += pull * y;
      az += pull * z;
    }
    velocity[3 * i]! += ax * TIME_STEP;
    velocity[3 * i + 1]! += ay * TIME_STEP;
    velocity[3 * i + 2]! += az * TIME_STEP;
  },
  { uses: () => [separation, TIME_STEP] },
);

const drift = kernel({ time: "f32", position: "f32[]", velocity: "f32[]" }, ({ time, position, velocity }, { i }) => {
  position[i]! += time * velocity[i]!;
});

// A reduction over a record gives both sums from one launch.
const energy = kernel(
  { mass: "f32[]", position: "f32[]", velocity: "f32[]" },
  ({ mass, position, velocity }, { i }) => {
    let depth = 0;
    for (let other = 0; other < i; other++) depth += mass[other]! * separation(position, i, other).nearness;
    const speedSquared = velocity[3 * i]! ** 2 + velocity[3 * i + 1]! ** 2 + velocity[3 * i + 2]! ** 2;
    return { kinetic: 0.5 * mass[i]! * speedSquared, potential: -mass[i]! * depth };
  },
  { reduce: { kinetic: "+", potential: "+" }, uses: () => [separation] },
);

// The stars start at rest, spread evenly through the unit ball.
const mass = new Float32Array(stars).fill(1 / stars);
const position = new Float32Array(3 * stars);
const velocity = new Float32Array(3 * stars);
for (let star = 0; star < stars; star++) {
  const radius = Math.cbrt((star + 0.5) / stars);
  const polar = Math.acos(2 * ((star * 0.7548776662) % 1) - 1);
  const azimuth = 2 * Math.PI * star * 0.569840291;
  const direction = [Math.sin(polar) * Math.cos(azimuth), Math.sin(polar) * Math.sin(azimuth), Math.cos(polar)];
  position.set(
    direction.map((part) => radius * part),
    3 * star,
  );
}

const device = (await createRuntime()).device();

async function report(when: string): Promise<void> {
  const { kinetic, potential } = await device.run(energy, stars, { mass, position, velocity });
  const total = kinetic + potential;
  console.log(`${when}: kinetic ${kinetic.toFixed(6)}, potential ${potential.toFixed(6)}, total ${total.toFixed(6)}`);
}

console.log(`The energy of ${stars} stars, over ${steps} steps on ${device.id}`);
await device.data({ to: [mass], tofrom: [position, velocity] }, async () => {
  await report("Before");
  for (let step = 0; step < steps; step++) {
    device.run(drift, position.length, { time: TIME_STEP / 2, position, velocity });
    device.run(kick, stars, { mass, position, velocity });
    device.run(drift, position.length, { time: TIME_STEP / 2, position, velocity });
  }
  await report("After");
});

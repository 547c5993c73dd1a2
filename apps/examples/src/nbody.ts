// A ball of stars collapsing under its own gravity, by the leapfrog method. Every star pulls on every other.
import { createRuntime, helper, kernel, type StructValue, struct } from "offload-ts";

const [count = 4096, steps = 100] = process.argv.slice(2).map(Number);
if (![count, steps].every((n) => Number.isInteger(n) && n > 0)) {
  console.error("Usage: node nbody.js [stars] [steps], with positive whole numbers");
  process.exit(2);
}

const TIME_STEP = 0.005;
const SOFTENING = 0.01; // Keeps close encounters finite.

const Vector = struct({ x: "f32", y: "f32", z: "f32" });
const Star = struct({ at: Vector, mass: "f32" });
const params = { stars: Star.array, velocities: Vector.array };
type Vector = StructValue<typeof Vector>;

const separation = helper(
  (from: Vector, to: Vector) => {
    const [x, y, z] = [to.x - from.x, to.y - from.y, to.z - from.z];
    return { x, y, z, nearness: 1 / Math.sqrt(x * x + y * y + z * z + SOFTENING) };
  },
  () => [SOFTENING],
);

function addScaled(sum: Vector, factor: number, vector: Vector): void {
  for (const axis of ["x", "y", "z"] as const) sum[axis] += factor * vector[axis];
}

const kick = kernel(
  params,
  ({ stars, velocities }, { i }) => {
    const pull = { x: 0, y: 0, z: 0 };
    for (const { at, mass } of stars) {
      const way = separation(stars[i]!.at, at);
      addScaled(pull, mass * way.nearness ** 3, way);
    }
    addScaled(velocities[i]!, TIME_STEP, pull);
  },
  { uses: () => [separation, addScaled, TIME_STEP] },
);

const drift = kernel(params, ({ stars, velocities }, { i }) => addScaled(stars[i]!.at, TIME_STEP / 2, velocities[i]!), {
  uses: () => [addScaled, TIME_STEP],
});

// A reduction over a record gives both sums from one launch.
const energy = kernel(
  params,
  ({ stars, velocities }, { i }) => {
    const [{ at, mass }, { x, y, z }] = [stars[i]!, velocities[i]!];
    let depth = 0;
    for (let other = 0; other < i; other++) depth += stars[other]!.mass * separation(at, stars[other]!.at).nearness;
    return { kinetic: 0.5 * mass * (x * x + y * y + z * z), potential: -mass * depth };
  },
  { reduce: { kinetic: "+", potential: "+" }, uses: () => [separation] },
);

// The stars start at rest, spread evenly through the unit ball.
const ball = Star.alloc(count);
for (let star = 0; star < count; star++) {
  const radius = Math.cbrt((star + 0.5) / count);
  const polar = Math.acos(2 * ((star * 0.7548776662) % 1) - 1);
  const [ring, azimuth] = [radius * Math.sin(polar), 2 * Math.PI * star * 0.569840291];
  const at = { x: ring * Math.cos(azimuth), y: ring * Math.sin(azimuth), z: radius * Math.cos(polar) };
  ball.set(star, { at, mass: 1 / count });
}

const device = (await createRuntime()).device();
const args = { stars: device.from(ball), velocities: device.alloc(Vector, count) };

async function report(when: string): Promise<void> {
  const { kinetic, potential } = await device.run(energy, count, args);
  const total = kinetic + potential;
  console.log(`${when}: kinetic ${kinetic.toFixed(6)}, potential ${potential.toFixed(6)}, total ${total.toFixed(6)}`);
}

console.log(`The energy of ${count} stars, over ${steps} steps on ${device.id}`);
await report("Before");
for (let step = 0; step < steps; step++) for (const move of [drift, kick, drift]) device.run(move, count, args);
await report("After");

/** How the cost of mapping grows with the number of arrays: node apps/bench/dist/mapping.js [SELECTOR] */
import { createRuntime, type Device } from "offload-ts";

const COUNTS = [10_000, 100_000] as const;
const ROUNDS = 5;
const LENGTH = 4;

const LAYOUTS: Record<string, (count: number) => Float32Array[]> = {
  "arrays of their own": (count) => Array.from({ length: count }, () => new Float32Array(new ArrayBuffer(4 * LENGTH))),
  "views of one buffer": (count) => {
    const whole = new Float32Array(count * LENGTH);
    return Array.from({ length: count }, (_, index) => whole.subarray(index * LENGTH, (index + 1) * LENGTH));
  },
};

/** The CPU time to enter each array, find it and exit it, one call for each. */
async function milliseconds(device: Device, arrays: readonly Float32Array[]): Promise<number> {
  const before = process.cpuUsage();
  for (const array of arrays) await device.enter({ to: [array] });
  if (!arrays.every((array) => device.isPresent(array))) throw new Error("An array was not mapped.");
  for (const array of arrays) await device.exit({ release: [array] });
  const { user, system } = process.cpuUsage(before);
  if (device.stats().mappings !== 0) throw new Error("An array was not unmapped.");
  return (user + system) / 1000;
}

const runtime = await createRuntime({ device: process.argv[2] });
const device = runtime.device();
console.log(`${device.id}, ${device.memory.mode} memory, CPU time, best of ${ROUNDS}`);
for (const [name, makeArrays] of Object.entries(LAYOUTS)) {
  const best = COUNTS.map(() => Number.POSITIVE_INFINITY);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, count] of COUNTS.entries()) {
      best[index] = Math.min(best[index]!, await milliseconds(device, makeArrays(count)));
    }
  }
  const times = COUNTS.map((count, index) => `${count} in ${best[index]!.toFixed(1)} ms`).join(", ");
  console.log(`${name}: ${times}; ${(best[1]! / best[0]!).toFixed(1)} times as long`);
}
await runtime.close();

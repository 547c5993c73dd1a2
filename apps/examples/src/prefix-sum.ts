// Running totals of an array of any length. Each team scans one block; the blocks' totals are then scanned in turn.
import { createRuntime, type DeviceArray, kernel } from "offload-ts";

const length = Number(process.argv[2] ?? 10_000_000);
if (!Number.isInteger(length) || length < 1) {
  console.error("Usage: node prefix-sum.js [length], with a positive whole number");
  process.exit(2);
}

const BLOCK = 256;

const scanBlocks = kernel(
  { values: "i32[]", totals: "i32[]" },
  ({ values, totals }, { team, thread, teamScan }) => {
    const index = team.x * BLOCK + thread.x;
    const sum = teamScan("+", index < values.length ? values[index]! : 0);
    if (index < values.length) values[index] = sum;
    if (thread.x === BLOCK - 1) totals[team.x] = sum;
  },
  { threads: [BLOCK], uses: () => [BLOCK] },
);

const addEarlierBlocks = kernel(
  { values: "i32[]", totals: "i32[]" },
  ({ values, totals }, { i }) => {
    values[BLOCK + i]! += totals[Math.floor(i / BLOCK)]!;
  },
  { uses: () => [BLOCK] },
);

const device = (await createRuntime()).device();

/** Replaces each value with the sum of those up to it. */
async function scan(values: Int32Array | DeviceArray<"i32">): Promise<void> {
  const blocks = Math.ceil(values.length / BLOCK);
  const totals = device.alloc("i32", blocks); // These never leave the device.
  try {
    await device.run(scanBlocks, { teams: [blocks] }, { values, totals });
    if (blocks === 1) return;
    await scan(totals);
    await device.run(addEarlierBlocks, values.length - BLOCK, { values, totals });
  } finally {
    totals.free();
  }
}

const values = Int32Array.from({ length }, (_, n) => (n % 10) + 1);
await device.data({ tofrom: [values] }, () => scan(values));

console.log(`Scanned ${length} values on ${device.id}: ${values.subarray(0, 5).join(", ")}, …, ${values.at(-1)}`);
console.log(`The running totals add up to ${values.reduce((sum, value) => sum + BigInt(value), 0n)}.`);

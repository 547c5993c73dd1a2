// Two ranks, and more elements than MPI can count in one call.
import assert from "node:assert/strict";
import { createRuntime } from "offload-ts";
import { joinWorld } from "../../dist/index.js";

const world = await joinWorld(await createRuntime({ plugins: ["cpu"] }));
const bytes = new Uint8Array(2 ** 31 + 5);
const marks = [0, 2 ** 25 - 1, 2 ** 25, 2 ** 31 - 1, 2 ** 31 + 4];
const found = () => marks.map((at) => bytes[at]);
if (world.rank === 0) for (const [value, at] of marks.entries()) bytes[at] = value + 1;
await (world.rank === 0 ? world.send(bytes, 1) : world.receive(bytes, 0));
assert.deepEqual(found(), [1, 2, 3, 4, 5]);
await world.allReduce(bytes.subarray(0, 2 ** 25 + 1));
assert.deepEqual(found(), [2, 4, 6, 4, 5]);
console.log(`rank ${world.rank} passed`);

// Run on three ranks. Every check is an assertion, so a failure ends the job.
import assert from "node:assert/strict";
import { createRuntime, kernel } from "offload-ts";
import { joinWorld } from "../../dist/index.js";

const world = await joinWorld(await createRuntime({ device: "nvptx-sim", memory: "copy" }));
const { rank, size, device } = world;
const [next, previous] = [(rank + 1) % size, (rank + size - 1) % size];
const same = (array, values) => assert.deepEqual([...array], values);
const add = kernel({ x: "i32[]", by: "i32" }, ({ x, by }, { i }) => {
  x[i] += by;
});
assert.deepEqual([size, world.localRank, device.id], [3, rank, `nvptx-sim:${rank % 2}`]);

// Every element type, and every operator.
for (const Type of [
  Float32Array,
  Float64Array,
  Int32Array,
  Uint32Array,
  Int16Array,
  Uint16Array,
  Int8Array,
  Uint8Array,
]) {
  const [sums, least] = [Type.of(rank, 7), Type.of(rank - 1)];
  await Promise.all([world.allReduce(sums), world.allReduce(least, "min")]);
  same([...sums, ...least], [3, 21, Math.min(...Type.of(-1, 0, 1))]);
}
for (const Type of [BigInt64Array, BigUint64Array]) {
  const [sums, least] = [Type.of((1n << 60n) + BigInt(rank)), Type.of(BigInt(rank - 1))];
  await Promise.all([world.allReduce(sums), world.allReduce(least, "min")]);
  same([...sums, ...least], [(3n << 60n) + 3n, Type === BigInt64Array ? -1n : 0n]);
}
// 2048 + 1 + 1 and 256 + 1 + 1 are rounded once, and so not back to where they began.
for (const [type, large, bits] of [
  ["f16", 2048, 0x6801],
  ["bf16", 256, 0x4381],
]) {
  const halves = device.alloc(type, 1);
  device.fill(halves, rank === 0 ? large : 1);
  world.allReduce(halves);
  same(await halves.read(), [bits]);
  await assert.rejects(world.allReduce(halves, "^"), { code: "ARGUMENT" });
}
for (const [operator, expected] of Object.entries({ "*": 60, max: 5, "&": 0, "|": 7, "^": 2 })) {
  const array = Int32Array.of(rank + 3);
  await world.allReduce(array, operator);
  same(array, [expected]);
}
assert.equal(await world.allReduce(rank + 0.5), 4.5);

// Device arrays and mapped arrays keep their place among launches, with nothing awaited.
const [resident, mapped, all] = [device.alloc("i32", 2), Int32Array.of(0, 0, 0, 0), new Int32Array(6)];
await device.data({ tofrom: [mapped] }, async () => {
  device.run(add, 2, { x: resident, by: 10 * rank });
  world.receive(mapped.subarray(1, 3), previous);
  world.send(resident, next);
  device.run(add, 4, { x: mapped, by: 1 });
  world.broadcast(resident, 2);
  device.run(add, 2, { x: resident, by: rank });
  world.gather(rank === 1 ? all : undefined, resident, 1);
});
same(mapped, [1, 10 * previous + 1, 10 * previous + 1, 1]);
if (rank === 1) same(all, [20, 20, 21, 21, 22, 22]);

// A send of what is being received waits for it. Tags and queues keep messages apart.
const [token, other, queue] = [Int32Array.of(rank + 5), Int32Array.of(rank), device.queue()];
if (rank > 0) world.receive(token, previous);
world.send(token, next);
if (rank === 0) world.receive(token, previous);
world.send(Int32Array.of(-rank), next, { tag: 9, queue });
await Promise.all([world.receive(other, previous, { tag: 9, queue }), device.finish()]);
same([...token, ...other], [5, -previous + 0]);

// Waiting leaves the event loop free, and an empty array is a message too.
let ticks = 0;
const ticker = setInterval(() => ticks++, 1);
if (rank === 0) await new Promise((resolve) => setTimeout(resolve, 300));
await Promise.all([world.send(new Uint8Array(0), next), world.receive(new Uint8Array(0), previous), world.barrier()]);
clearInterval(ticker);
assert.ok(ticks > 0);

// Mistakes are refused, and the job goes on.
await assert.rejects(world.send(token, 3), { code: "ARGUMENT", message: /from 0 to 2, but is 3/ });
await assert.rejects(world.send(token, 0, { tga: 1 }), { code: "ARGUMENT", message: /"tga"\. Use queue or tag/ });
await assert.rejects(world.barrier({ tag: 1 }), { code: "ARGUMENT", message: /"tag"\. Use queue\./ });
await assert.rejects(world.send([1], 0), { code: "ARGUMENT", message: /typed array or a DeviceArray/ });
await assert.rejects(world.allReduce(new Float32Array(1), "|"), { code: "ARGUMENT", message: /one of \+ \* min max,/ });
await assert.rejects(world.gather(all, token, rank), {
  code: "ARGUMENT",
  message: /must be i32\[3\], but is i32\[6\]/,
});
if (rank === 0) for (const length of [1, 3]) await world.send(new Int32Array(length), 1);
if (rank === 1) {
  await assert.rejects(world.receive(new Int32Array(2), 0), { code: "ARGUMENT", message: /8 bytes.*it sent 4/ });
  await assert.rejects(world.receive(new Int32Array(2), 0), { code: "DRIVER", message: /truncated/i });
}
await world.barrier();
console.log(`rank ${rank} passed`);

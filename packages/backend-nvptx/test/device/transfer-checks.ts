import assert from "node:assert/strict";
import { randomFillSync } from "node:crypto";

const MEBIBYTE = 2 ** 20;

const random = (bytes) => randomFillSync(new Uint8Array(bytes));

function assertSame(actual, expected, what) {
  assert.equal(Buffer.compare(actual, expected), 0, what);
}

async function roundTrip(device, data) {
  const [memory, back] = [device.alloc("u8", data.length), new Uint8Array(data.length)];
  device.copy(memory, data);
  await device.copy(back, memory);
  memory.free();
  assertSame(back, data, `${data.length} bytes`);
}

export const transferChecks = [
  {
    name: "staged, chunked and pinned copies all arrive, at any offset",
    async run({ device }) {
      for (const bytes of [1, 257, MEBIBYTE + 1, 4 * MEBIBYTE, 13 * MEBIBYTE + 5, 17 * MEBIBYTE]) {
        const data = random(bytes + 3).subarray(3);
        await roundTrip(device, data);
        await roundTrip(device, data.reverse());
      }
    },
  },
  {
    name: "a staged upload sees a download into pinned memory that is queued before it",
    async run({ device }) {
      const data = random(17 * MEBIBYTE);
      const host = new Uint8Array(data.length + 8);
      const [large, small, seen] = [device.alloc("u8", data.length), device.alloc("u8", 16), new Uint8Array(16)];
      await device.copy(large, data);
      device.copy(host.subarray(0, data.length), large);
      device.copy(small, host.subarray(-16));
      await device.copy(seen, small);
      assertSame(seen.subarray(0, 8), data.subarray(-8), "the bytes that both copies cover");
    },
  },
  {
    name: "a new array at the address of a pinned one that was detached is not taken for it",
    async run({ device }) {
      for (let round = 0; round < 4; round++) {
        const data = random(33 * MEBIBYTE);
        await roundTrip(device, data);
        // Sending it through a closed port detaches and frees it.
        const { port1 } = new MessageChannel();
        port1.close();
        port1.postMessage(undefined, [data.buffer]);
        assert.equal(data.length, 0);
      }
    },
  },
  {
    name: "an array that is transferred during its download is written no further",
    async run({ device }) {
      const [memory, array] = [device.alloc("u8", 96 * MEBIBYTE), new Uint8Array(96 * MEBIBYTE)];
      await device.fill(memory, 7);
      const copied = device.copy(array, memory);
      while (array[0] === 0) await new Promise(setImmediate);
      const taken = structuredClone(array, { transfer: [array.buffer] }).fill(0);
      await assert.rejects(copied, { code: "ARGUMENT" });
      assert.equal(taken.indexOf(7), -1);
      memory.free();
    },
  },
  {
    name: "fills of 1, 2, 4 and 8 bytes stop at their ends",
    async run({ device }) {
      for (const [type, Type] of Object.entries({
        i8: Int8Array,
        i16: Int16Array,
        f32: Float32Array,
        f64: Float64Array,
      })) {
        const [memory, seen] = [device.alloc(type, 1003), new Type(1003)];
        device.fill(memory.subarray(1, 1002), -100.1);
        await device.copy(seen, memory);
        assert.deepEqual(seen, new Type(1003).fill(-100.1, 1, 1002));
      }
    },
  },
  {
    name: "a shared array outlives its runtime",
    async run({ runtime, device }) {
      const shared = device.allocShared("u8", 3 * MEBIBYTE);
      assert.ok(shared.every((byte) => byte === 0));
      await roundTrip(device, shared.fill(7));
      await runtime.close();
      assert.equal(shared.fill(9, 1).at(-1) + shared[0], 16);
    },
  },
];

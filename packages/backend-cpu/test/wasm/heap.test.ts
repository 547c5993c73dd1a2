import fc from "fast-check";
import { expect, test } from "vitest";
import { Heap } from "../../src/wasm/heap.ts";

const MIB = 2 ** 20;

test("live blocks are aligned and never overlap, and freeing them all leaves one free run", () => {
  const steps = fc.array(fc.tuple(fc.integer({ min: 1, max: 100_000 }), fc.nat()), { maxLength: 100, size: "max" });
  const heap = new Heap(true, 256);
  const first = heap.alloc(1);
  heap.free(first);
  const property = fc.property(steps, (list) => {
    const live = [];
    for (const [bytes, choice] of list) {
      if (choice % 3 === 0 && live.length > 0) heap.free(live.splice(choice % live.length, 1)[0]);
      const block = heap.alloc(bytes);
      expect([block.address % 256, block.bytes >= bytes]).toEqual([0, true]);
      const apart = (other) => other.address + other.bytes <= block.address || block.address + bytes <= other.address;
      expect(live.every(apart)).toBe(true);
      live.push(block);
    }
    for (const block of live) heap.free(block);
    const whole = heap.alloc(15 * MIB);
    heap.free(whole);
    expect([whole.address, heap.liveBytes]).toEqual([first.address, 0]);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test.each([true, false])("past its limit it says how much is in use, and stays usable (shared: %s)", (shared) => {
  const heap = new Heap(shared, 256);
  const block = heap.alloc(10 * MIB);
  expect(() => heap.alloc(7 * MIB)).toThrow(
    expect.objectContaining({ code: "OUT_OF_MEMORY", message: expect.stringMatching(/7340032.*16777216.*10485760/) }),
  );
  heap.free(block);
  expect(heap.alloc(7 * MIB).bytes).toBe(7 * MIB);
});

import { describe, expect, test } from "vitest";
import { useVulkan } from "./support/driver.ts";
import { series, withDevice } from "./support/runtime.ts";

const LENGTH = 600;
const bytes = (seed, length = LENGTH) => series(Uint8Array, length, (at) => (at * 7 + seed) % 251);

describe.runIf(useVulkan())("copies and fills", () => {
  const t = withDevice();

  async function contents(array) {
    const host = new Uint8Array(array.length);
    await t.device.copy(host, array);
    return host;
  }

  test("reach exactly their bytes at every alignment", async () => {
    const { device } = t;
    const [first, second] = [device.alloc("u8", LENGTH), device.alloc("u8", LENGTH)];
    const [model, source] = [bytes(1), bytes(100)];
    device.copy(first, bytes(1));
    device.copy(second, source);
    for (const length of [1, 2, 3, 4, 9]) {
      for (let shifts = 0; shifts < 16; shifts++) {
        const [to, from] = [shifts & 3, shifts >> 2];
        const part = (array, start) => array.subarray(start, start + length);
        device.copy(part(first, 254 + to), part(second, from));
        model.set(part(source, from), 254 + to);
        device.copy(part(first, 20 + to), part(first, 510 + from));
        model.copyWithin(20 + to, 510 + from, 510 + from + length);
        device.copy(part(first, 100 + to), part(source, 50 + from));
        model.set(part(source, 50 + from), 100 + to);
        device.fill(part(first, 300 + to), shifts);
        part(model, 300 + to).fill(shifts);
        expect(await contents(first)).toEqual(model);
        expect(await contents(part(first, 254 + from))).toEqual(part(model, 254 + from));
      }
    }
  });

  test("repeat elements of 2 and 8 bytes from an odd place", async () => {
    for (const [type, Type] of [
      ["i16", Int16Array],
      ["f64", Float64Array],
    ]) {
      const [array, host] = [t.device.alloc(type, 7), new Type(7)];
      t.device.fill(array.subarray(1, 6), -1234);
      await t.device.copy(host, array);
      expect([...host]).toEqual([0, -1234, -1234, -1234, -1234, -1234, 0]);
    }
  });

  test("go in pieces when they are long", async () => {
    const length = 21 * 2 ** 20 + 3;
    const source = Buffer.alloc(length, bytes(5, 1001));
    const array = t.device.alloc("u8", length + 2);
    t.device.copy(array.subarray(1, -1), source);
    expect(source.equals(await contents(array.subarray(1, -1)))).toBe(true);
    array.free();
  });
});

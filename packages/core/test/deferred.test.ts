/** Launches whose kernels another thread is still compiling. The two model tests have them too. */
import { afterEach, expect, test, vi } from "vitest";
import { gate } from "./support/fake-plugin.ts";
import { openChecked } from "./support/flavours.ts";
import { add, deferring, errorOf, fakeKernel, ints, mix, turn } from "./support/kernels.ts";

afterEach(() => vi.useRealTimers());

/** `slow` gives a kernel that is compiled when the door opens. */
async function openShut(options) {
  const door = gate();
  door.shut();
  return { ...(await openChecked(options)), door, slow: (kernel) => deferring(kernel, async () => door.delay()) };
}

test("a launch keeps its place in its queue, and holds up no other", async () => {
  const { device, door, slow } = await openShut();
  const [x, y, other] = [ints(1), ints(1), ints(0)];
  const kernel = slow(mix);
  device.run(kernel, 1, { x, y });
  const last = device.run(add, 1, { x: y, by: 10 });
  await device.queue().run(add, 1, { x: other, by: 1 });
  expect([y[0], other[0]]).toEqual([1, 1]);
  door.open();
  await last;
  expect([y[0], kernel.forced]).toEqual([14, 0]);
});

test("it works on the memory that its arrays had at the call", async () => {
  const { device, door, slow } = await openShut({ mode: "discrete" });
  const [x, y] = [ints(1), device.from(ints(2))];
  await device.enter({ to: [x] });
  x[0] = 100;
  const queue = device.queue();
  const kernel = slow(mix);
  queue.run(kernel, 1, { x, y });
  device.exit({ delete: [x] });
  const contents = y.read();
  y.free();
  await turn();
  door.open();
  expect([await contents, kernel.forced]).toEqual([ints(7), 0]);
});

test("queues may share what they read, but not what they write back", async () => {
  const { device, door, slow } = await openShut();
  const [x, y, z] = [ints(1), ints(0), ints(0)];
  const kernel = slow(mix);
  const launches = [y, z, y].map((y) => device.queue().run(kernel, 1, { x, y }));
  const outcomes = Promise.allSettled(launches);
  door.open();
  expect((await outcomes).map(({ reason }) => reason?.code)).toEqual([undefined, undefined, "MAPPING"]);
  expect([y[0], z[0], kernel.forced]).toEqual([1, 1, 0]);
});

test("a clash is judged as at the call, however long the compiler takes", async () => {
  const { device, door, slow } = await openShut();
  const x = ints(0);
  const first = device.queue().run(add, 1, { x, by: 1 });
  const second = errorOf(device.queue().run(slow(add), 1, { x, by: 2 }));
  await first;
  await turn();
  door.open();
  expect([(await second).code, x[0]]).toEqual(["MAPPING", 1]);
});

test("a call that may clash with it has it compiled at once", async () => {
  const { device, slow } = await openShut();
  const [x, kernel] = [ints(0), slow(add)];
  const first = device.queue().run(kernel, 1, { x, by: 1 });
  expect((await errorOf(device.queue().run(add, 1, { x, by: 5 }))).code).toBe("MAPPING");
  await first;
  expect([x[0], kernel.forced]).toEqual([1, 1]);
});

test("an array that is mapped in part is refused only if the kernel touches it", async () => {
  const { device, door, slow } = await openShut();
  const x = ints(0, 0);
  await device.enter({ to: [x.subarray(1)] });
  const ignores = fakeKernel("ignores", { x: "i32[]" }, () => {}, { unused: ["x"] });
  const outcomes = Promise.allSettled([device.run(slow(ignores), 1, { x }), device.run(slow(add), 1, { x, by: 1 })]);
  device.exit({ release: [x.subarray(1)] });
  door.open();
  expect((await outcomes).map(({ reason }) => reason?.code)).toEqual([undefined, "MAPPING"]);
});

test("an abort rejects at once, and stops what counts on the launch", async () => {
  const { device, door, slow } = await openShut();
  const [controller, x, y] = [new AbortController(), ints(1), ints(0)];
  const aborted = errorOf(device.run(slow(mix), 1, { x, y }, { signal: controller.signal }));
  const [reader, heir] = [device.run(mix, 1, { x, y: ints(0) }), errorOf(device.run(add, 1, { x: y, by: 1 }))];
  controller.abort("enough");
  expect(await aborted).toBe("enough");
  door.open();
  expect([await reader, await heir, y[0]]).toEqual([undefined, "enough", 0]);
});

test("a compiler that fails is one launch's COMPILE error", async () => {
  const { device } = await openChecked();
  const broken = deferring(add, () => Promise.reject(new Error("out of memory")));
  const x = ints(0);
  const failure = { code: "COMPILE", message: "add could not be compiled: out of memory" };
  expect(await errorOf(device.run(broken, 1, { x, by: 1 }))).toMatchObject(failure);
  expect(await errorOf(device.prepare(broken, 1, { x, by: 1 }))).toMatchObject(failure);
  await device.run(add, 1, { x, by: 1 });
  expect(x[0]).toBe(1);
});

test("close waits for a slow compiler, and loses no result", async () => {
  const { runtime, device, door, slow } = await openShut({ symbols: { interrupt() {} } });
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const x = ints(0);
  const launch = device.run(slow(add), 1, { x, by: 1 });
  const closed = runtime.close();
  await vi.advanceTimersByTimeAsync(10_000);
  door.open();
  await Promise.all([launch, closed]);
  expect(x[0]).toBe(1);
});

test("a loop that never pauses does not pile up launches for the compiler", async () => {
  const { device, door, slow } = await openShut();
  const [x, kernel] = [ints(0), slow(add)];
  for (let count = 0; count < 300; count++) device.run(kernel, 1, { x, by: 1 });
  door.open();
  await device.finish();
  expect([x[0], kernel.forced]).toEqual([300, 44]);
});

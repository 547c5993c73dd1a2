import { getEventListeners } from "node:events";
import { afterEach, expect, test, vi } from "vitest";
import { fakeCpu, gate } from "./support/fake-plugin.ts";
import { onEveryFlavour, openChecked } from "./support/flavours.ts";
import { add, check, errorOf, ints, mixInF64, sum, turn } from "./support/kernels.ts";

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const launchesOf = (plugin) => plugin.calls.filter((name) => name === "launch").length;

async function openShut(options, ...rest) {
  const door = gate();
  const fixture = await openChecked({ mode: "shared", delay: door.delay, ...options }, ...rest);
  door.shut();
  return { ...fixture, door };
}

test.each([true, false])("an abort does not wait for the work ahead (streams: %s)", async (streams) => {
  const { device, plugin, door } = await openShut({ streams });
  const [controller, x] = [new AbortController(), ints(0)];
  const ahead = device.run(sum, 1, { x: ints(4) });
  const held = [1, 2].map((by) => device.run(add, 1, { x, by }, { signal: controller.signal }));
  controller.abort("enough");
  expect(await Promise.all(held.map(errorOf))).toEqual(["enough", "enough"]);
  const retry = device.queue().run(add, 1, { x, by: 10 });
  door.open();
  await Promise.all([retry, device.finish()]);
  expect([await ahead, x[0], launchesOf(plugin)]).toEqual([4, 10, 2]);
});

test.each([true, false])("a running launch rejects only once the device lets go (streams: %s)", async (streams) => {
  const { device, door } = await openShut({ streams });
  const controller = new AbortController();
  const ended = vi.fn();
  const launch = device.run(add, 1, { x: ints(0), by: 1 }, { signal: controller.signal }).catch(ended);
  await turn();
  controller.abort();
  await turn();
  expect(ended).not.toHaveBeenCalled();
  door.open();
  await launch;
  expect(ended.mock.calls).toMatchObject([[{ name: "AbortError" }]]);
});

test("an abort does not wait for the compiler", async () => {
  const door = gate();
  const compile = async (_, program) => {
    await door.delay();
    return { format: "ir", data: program };
  };
  const { device, plugin } = await openChecked({ symbols: { compile } });
  door.shut();
  const launch = device.run(add, 1, { x: ints(0), by: 1 }, { signal: AbortSignal.timeout(1) });
  expect((await errorOf(launch)).name).toBe("TimeoutError");
  door.open();
  await device.finish();
  expect(launchesOf(plugin)).toBe(0);
});

test("the signal follows a launch to the CPU", async () => {
  vi.spyOn(console, "warn").mockImplementation(() => {});
  const door = gate();
  const { device } = await openChecked({ manifest: { numberTypes: ["f32"] } }, {}, fakeCpu({ delay: door.delay }));
  const [controller, y] = [new AbortController(), device.from(ints(5))];
  door.shut();
  const launch = device.run(mixInF64, 1, { x: ints(1), y }, { signal: controller.signal });
  await turn();
  controller.abort("enough");
  door.open();
  expect([await errorOf(launch), await y.read()]).toEqual(["enough", ints(5)]);
});

onEveryFlavour((open) => {
  test("a thousand launches share one listener, which goes with the last of them", async () => {
    const { device } = await open();
    const [{ signal }, x] = [new AbortController(), ints(0)];
    device.callback(() => {});
    for (let count = 0; count < 1000; count++) device.run(add, 1, { x, by: 1 }, { signal });
    expect(getEventListeners(signal, "abort")).toHaveLength(1);
    await device.finish();
    expect([x[0], getEventListeners(signal, "abort")]).toEqual([1000, []]);
  });

  test("a waiter that was aborted ends the failure ahead of it too", async () => {
    const { device } = await open();
    device.callback(() => {});
    device.run(check, 1, { bad: true });
    const own = device.run(check, 1, { bad: false }, { signal: AbortSignal.abort("enough") });
    expect(await Promise.all([errorOf(own), device.run(sum, 1, { x: ints(2) })])).toEqual(["enough", 2]);
  });
});

/** A device whose kernels go on until the door opens, as `interrupt` makes it. */
async function openEndless(streams) {
  const interrupt = vi.fn(() => fixture.door.open());
  const fixture = await openShut({ streams, symbols: { interrupt } });
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  return { ...fixture, interrupt };
}

test.each([true, false])("close stops a kernel that goes on for three seconds (streams: %s)", async (streams) => {
  const { runtime, device, interrupt } = await openEndless(streams);
  const called = vi.fn();
  const outcomes = [device.run(add, 1, { x: ints(0), by: 1 }), device.callback(called)].map(errorOf);
  const closing = runtime.close();
  await vi.advanceTimersByTimeAsync(2900);
  expect(interrupt).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(300);
  await closing;
  expect(await Promise.all(outcomes)).toMatchObject([{ code: "CLOSED" }, { code: "CLOSED" }]);
  expect([interrupt.mock.calls.length, called.mock.calls.length]).toEqual([1, 0]);
});

test("close warns when it stops a kernel that nothing awaits", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const { runtime, device } = await openEndless(true);
  device.run(add, 1, { x: ints(0), by: 1 });
  await Promise.all([runtime.close(), vi.advanceTimersByTimeAsync(3200)]);
  expect(warn.mock.calls).toEqual([[expect.stringContaining("Await long work before close()")]]);
});

test.each([true, false])("close lets ten kernels of two seconds each finish (streams: %s)", async (streams) => {
  const interrupt = vi.fn();
  const delay = () => new Promise((resolve) => setTimeout(resolve, 2000));
  const { runtime, device } = await openChecked({ mode: "shared", streams, delay, symbols: { interrupt } });
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval", "setTimeout"] });
  const x = ints(0);
  for (let count = 0; count < 10; count++) device.run(add, 1, { x, by: 1 });
  await Promise.all([runtime.close(), vi.advanceTimersByTimeAsync(21_000)]);
  expect([x[0], interrupt.mock.calls]).toEqual([10, []]);
});

import { expect, test } from "vitest";
import { MAX_IN_FLIGHT } from "../src/scheduler/scheduler.ts";
import { gate } from "./support/fake-plugin.ts";
import { onEveryFlavour, openChecked } from "./support/flavours.ts";
import { add, check, errorOf, fakeKernel, ints, sum, turn } from "./support/kernels.ts";

const BAD = [check, 1, { bad: true }];
const GOOD = [check, 1, { bad: false }];

const countOf = (plugin, symbol) => plugin.calls.filter((name) => name === symbol).length;

/** Checks that launch number `step` finds the number of the one before it. */
const inOrder = fakeKernel(
  "inOrder",
  { last: "i32[]", step: "i32" },
  ({ last, step }) => void last.fill(last[0] === step - 1 ? step : -9),
  { writes: ["last"], canFault: true },
);

onEveryFlavour((open) => {
  test("operations return promises", async () => {
    const { device } = await open();
    const promise = device.callback(() => 5);
    expect(promise).toBeInstanceOf(Promise);
    expect(await promise.finally(() => {}).then((value) => value + 1)).toBe(6);
  });

  test("a callback runs after the work before it, before the work after it, and never within its call", async () => {
    const { device } = await open();
    const [x, seen] = [ints(0), []];
    device.callback(() => seen.push(x[0]));
    expect(seen).toEqual([]);
    device.run(add, 1, { x, by: 1 });
    device.callback(() => seen.push(x[0]++));
    await device.run(add, 1, { x, by: 10 });
    expect([seen, x[0]]).toEqual([[0, 1], 12]);
  });

  test("a callback's own error comes through, and one that returns a promise is refused", async () => {
    const { device } = await open();
    device.callback(() => JSON.parse("{"));
    await expect(device.finish()).rejects.toThrow(SyntaxError);
    await expect(device.callback(async () => {})).rejects.toThrow("returned a promise");
  });

  test("nothing behind a failure takes effect, and all of it rejects with the one error", async () => {
    const { device } = await open();
    const [host, resident, absent] = [ints(1), device.alloc("i32", 1), ints(0)];
    const before = device.run(add, 1, { x: resident, by: 1 });
    const promises = [
      device.run(...BAD),
      device.run(add, 1, { x: resident, by: 1 }),
      device.fill(resident, 9),
      device.copy(resident, ints(7)),
      device.copy(host, resident),
      device.enter({ to: [absent] }),
      device.run(add, 1, { x: "wrong", by: 1 }),
      device.data({ to: [host] }, () => host[0]++),
      device.callback(() => host[0]++),
    ];
    await errorOf(promises.at(-1));
    await before;
    const errors = new Set(await Promise.all(promises.map(errorOf)));
    expect([...errors]).toMatchObject([{ code: "BOUNDS" }]);
    expect([host[0], await device.run(sum, 1, { x: resident }), device.isPresent(absent)]).toEqual([1, 1, false]);
  });

  test("later work rejects until the error is received, however long that takes", async () => {
    const { device } = await open();
    const x = ints(0);
    await device.enter({ to: [x] });
    device.run(...BAD);
    while (!device.idle) await turn();
    await device.ready;
    device.run(add, 1, { x, by: 1 });
    device.exit({ from: [x] });
    expect(device.isPresent(x)).toBe(false);
    await expect(device.finish()).rejects.toMatchObject({ code: "BOUNDS" });
    await device.run(add, 1, { x, by: 5 });
    expect(x).toEqual(ints(5));
  });

  test("a refused call takes its place in the queue", async () => {
    const { device } = await open();
    const x = ints(0);
    const before = device.run(add, 1, { x, by: 1 });
    device.update({ too: [x] });
    await expect(device.run(add, 1, { x, by: 1 })).rejects.toThrow('cannot have "too"');
    await before;
    expect(x).toEqual(ints(1));
  });

  test("a failure stays in its queue, but for those that wait for it", async () => {
    const { runtime, device } = await open({ found: [{}, {}] });
    const [heir, bystander] = [runtime.device(1), device.queue()];
    const failing = device.run(...BAD);
    heir.waitFor(device);
    const inherited = heir.run(...GOOD);
    await bystander.run(...GOOD);
    expect(await errorOf(inherited)).toBe(await errorOf(failing));
    await heir.waitFor(device);
    heir.waitFor(failing);
    await expect(heir.run(...GOOD)).rejects.toMatchObject({ code: "BOUNDS" });
    await Promise.all([heir.finish(), device.finish()]);
  });

  test("work that is called after the error was received runs, even in a queue that has not met it yet", async () => {
    const { device } = await open();
    const slow = device.queue();
    for (let count = 0; count < 20; count++) slow.run(sum, 1, { x: ints(1) });
    const failing = device.run(...BAD);
    slow.waitFor(failing);
    const doomed = slow.callback(() => "doomed");
    await errorOf(failing);
    expect(await slow.callback(() => "alive")).toBe("alive");
    await expect(doomed).rejects.toMatchObject({ code: "BOUNDS" });
  });

  test("waitFor takes only what it can order", async () => {
    const { device } = await open();
    await expect(device.waitFor(device.finish().then())).rejects.toThrow("the very promise");
    const region = device.data({}, turn);
    await expect(device.queue().waitFor(region)).rejects.toThrow("callback has not ended");
    await region;
    await device.queue().waitFor(region);
  });

  test("finish waits for a region that was not awaited, but not for the one that it is called in", async () => {
    const { device } = await open();
    const x = ints(0);
    device.data({ tofrom: [x] }, async () => {
      await turn();
      device.run(add, 1, { x, by: 1 });
      await device.finish();
    });
    await device.finish();
    expect([x[0], device.isPresent(x)]).toEqual([1, false]);
    device.data({ tofrom: [x] }, () => device.run(...BAD));
    await expect(device.finish()).rejects.toMatchObject({ code: "BOUNDS" });
    await device.finish();
  });

  test("100,000 launches without await run in order", async () => {
    const { device } = await open({ delay: () => 0 });
    const last = device.alloc("i32", 1);
    for (let step = 1; step <= 100_000; step++) device.run(inOrder, 1, { last, step });
    expect(await device.run(sum, 1, { x: last })).toBe(100_000);
  });

  test("a long chain of queues, each waiting for the one before", async () => {
    const { device } = await open();
    const last = ints(0);
    let previous = device;
    for (let step = 1; step <= 3000; step++) {
      const queue = device.queue();
      queue.waitFor(previous);
      queue.run(inOrder, 1, { last, step });
      previous = queue;
    }
    await previous.finish();
    expect(last[0]).toBe(3000);
  });
});

async function openShut(options) {
  const door = gate();
  const fixture = await openChecked({ streams: true, delay: door.delay, ...options });
  door.shut();
  return { ...fixture, door };
}

test("a queue keeps a bounded number of launches in flight, and records few events", async () => {
  const { device, plugin, door } = await openShut();
  for (let count = 0; count < 1000; count++) device.run(...GOOD);
  let hasRoom = false;
  void device.ready.then(() => {
    hasRoom = true;
  });
  await turn();
  expect([countOf(plugin, "launch"), hasRoom, device.idle]).toEqual([MAX_IN_FLIGHT, false, false]);
  door.open();
  await device.finish();
  expect([countOf(plugin, "launch"), hasRoom, device.idle]).toEqual([1000, true, true]);
  expect(countOf(plugin, "record")).toBeLessThan(25);
});

test("an upload and its launch reach the device during the call", async () => {
  const { device, plugin, door } = await openShut();
  const pending = device.run(add, 1, { x: ints(1), by: 1 });
  expect(plugin.calls).toEqual(expect.arrayContaining(["copyIn", "launch"]));
  expect(plugin.calls).not.toContain("copyOut");
  door.open();
  await pending;
});

test("a stream waits for another's copy by itself, but the host checks a launch that can fault", async () => {
  const { device, plugin, door } = await openShut();
  const [second, third, x] = [device.queue(), device.queue(), ints(4)];
  device.enter({ to: [x] });
  const total = second.run(sum, 1, { x });
  expect([countOf(plugin, "streamWait"), countOf(plugin, "launch")]).toEqual([1, 1]);
  third.waitFor(device.run(...GOOD));
  third.run(...GOOD);
  await turn();
  expect([countOf(plugin, "streamWait"), countOf(plugin, "launch")]).toEqual([1, 2]);
  door.open();
  await third.finish();
  expect(await total).toBe(4);
});

test.each([true, false])("closing finishes what is in flight and rejects the rest (streams: %s)", async (streams) => {
  const { runtime, device, door } = await openShut({ streams, mode: "shared" });
  const x = ints(0);
  const launches = Array.from({ length: MAX_IN_FLIGHT + 10 }, () => device.run(add, 1, { x, by: 1 }));
  const closing = runtime.close();
  door.open();
  await closing;
  expect(x[0]).toBe(MAX_IN_FLIGHT);
  await launches[MAX_IN_FLIGHT - 1];
  for (const late of [launches[MAX_IN_FLIGHT], device.finish(), device.data({}, () => {}), device.run(...GOOD)]) {
    await expect(late).rejects.toMatchObject({ code: "CLOSED" });
  }
  for (const call of [() => device.alloc("u8", 1), () => device.allocShared("u8", 1), () => runtime.device()]) {
    expect(call).toThrow(expect.objectContaining({ code: "CLOSED" }));
  }
});

test("a region that is open when the runtime closes rejects, since its results cannot come back", async () => {
  const { runtime, device } = await openChecked();
  await expect(device.data({ tofrom: [ints(1)] }, () => runtime.close())).rejects.toMatchObject({ code: "CLOSED" });
});

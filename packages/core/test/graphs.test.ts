/** How core uses a plugin's graphs. What a graph means on every device is in the conformance suite. */
import { expect, test, vi } from "vitest";
import { OffloadError } from "../src/index.ts";
import { DEFINITION } from "../src/internal.ts";
import { gate } from "./support/fake-plugin.ts";
import { onEveryFlavour, openChecked } from "./support/flavours.ts";
import { add, check, deferring, errorOf, fakeKernel, ints, sum, turn } from "./support/kernels.ts";

const count = ({ calls }, name) => calls.filter((call) => call === name).length;

function decline() {
  throw new OffloadError("UNSUPPORTED", "not this one");
}

/** Adds 1 to x, and stores its sum in total. */
function counting(device, kernel = add) {
  const [x, total] = [device.alloc("i32", 2), device.alloc("i32", 1)];
  const step = device.graph((queue) => {
    queue.run(kernel, 2, { x, by: 1 });
    queue.run(sum, 2, { x }, { into: total });
  });
  return { step, total };
}

onEveryFlavour((open) => {
  test("the plugin's graph is built once, and destroyed once its runs are done", async () => {
    const { device, plugin } = await open({ graphs: true });
    const { step, total } = counting(device);
    step.run({ times: 5 });
    step.run();
    step.free();
    expect([...(await total.read())]).toEqual([12]);
    expect(["createGraph", "replay", "launch", "destroyGraph"].map((name) => count(plugin, name))).toEqual([
      1, 2, 0, 1,
    ]);
  });

  test.each(["createGraph", "replay"])("core replays a graph that %s declines", async (symbol) => {
    const intercept = (name, call) => (name === symbol || name === "launchInto" ? decline() : call());
    const { device, plugin } = await open({ graphs: true, intercept });
    const { step, total } = counting(device);
    step.run({ times: 2 });
    step.run();
    expect([...(await total.read()), count(plugin, "launch"), count(plugin, "createGraph")]).toEqual([6, 6, 1]);
  });

  test("a graph that has faulted is built anew", async () => {
    const { device, plugin } = await open({ graphs: true });
    const step = device.graph((queue) => queue.run(check, 1, { bad: true }));
    for (const times of [1, 1000]) expect((await errorOf(step.run({ times }))).code).toBe("BOUNDS");
    expect([count(plugin, "createGraph"), plugin.live.graph]).toEqual([2, 0]);
  });

  test("listeners hear of each launch of a plugin's graph", async () => {
    const { runtime, device } = await open({ graphs: true });
    const heard = [];
    runtime.subscribe(({ type, kernel }) => type === "launch" && heard.push(kernel));
    await counting(device).step.run({ times: 2 });
    expect([heard, device.stats().launches]).toEqual([["add", "sum", "add", "sum"], 4]);
  });
});

test("the first run waits for the compiler's thread, and may outlive its graph", async () => {
  const { device } = await openChecked({ graphs: true });
  const slow = deferring(add, turn);
  const total = device.alloc("i32", 1);
  const step = device.graph((queue) => {
    using x = device.from(ints(5));
    queue.run(slow, 1, { x, by: 1 });
    queue.run(sum, 1, { x }, { into: total });
  });
  step.run({ times: 2 });
  step.free();
  expect([...(await total.read()), slow.forced, device.stats().liveBytes]).toEqual([6, 0, 4]);
});

test("outer values that change at every replay build no more graphs", async () => {
  const { device, plugin } = await openChecked({ graphs: true });
  let by = 0;
  const [x] = add[DEFINITION].params;
  const bound = { [DEFINITION]: { ...add[DEFINITION], params: [x, { ...add[DEFINITION].params[1], outer: true }] } };
  const bind = (args) => ({ kernel: bound, args: { ...args, by } });
  const { step, total } = counting(device, { [DEFINITION]: { ...add[DEFINITION], params: [x], bind } });
  for (by = 1; by <= 10; by++) step.run();
  expect([...(await total.read()), count(plugin, "createGraph")]).toEqual([110, 1]);
  step.run({ times: 2 });
  expect([...(await total.read()), count(plugin, "createGraph"), plugin.live.graph]).toEqual([154, 2, 1]);
});

test("core's own replay keeps a bounded number of launches in flight", async () => {
  const door = gate();
  const { device, plugin } = await openChecked({ streams: true, delay: door.delay });
  const x = device.alloc("i32", 1);
  const step = device.graph((queue) => queue.run(add, 1, { x, by: 1 }));
  await step.run({ times: 3000 });
  door.shut();
  const running = step.run({ times: 3000 });
  await turn();
  expect(count(plugin, "launch") - 3000).toBeLessThanOrEqual(256);
  door.open();
  await running;
  expect([...(await x.read())]).toEqual([6000]);
});

test("a run that is refused stops the readers of what it was to write", async () => {
  const { device } = await openChecked();
  const { step, total } = counting(device);
  const outcomes = [step.run({ times: -1 }), device.run(sum, 1, { x: total })].map(errorOf);
  expect(await Promise.all(outcomes)).toMatchObject([{ code: "ARGUMENT" }, { code: "ARGUMENT" }]);
});

test("a call whose error the recording swallows still refuses the graph, which keeps nothing", async () => {
  const { device } = await openChecked();
  const algorithm = async (queue) => {
    using x = device.alloc("i32", 1);
    queue.run(add, 1, { x, by: 0.5 });
  };
  expect(() => device.graph((queue) => void algorithm(queue).catch(() => {}))).toThrow(/argument by/);
  expect(device.stats().liveBytes).toBe(0);
});

test("close stops endless replays", async () => {
  const { runtime, device } = await openChecked({ graphs: true, symbols: { interrupt() {} } });
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const idle = fakeKernel("idle", {}, () => {});
  const outcome = errorOf(device.graph((queue) => queue.run(idle, 1, {})).run({ times: 2 ** 50 }));
  const closing = runtime.close();
  await turn();
  vi.advanceTimersByTime(3200);
  vi.useRealTimers();
  await closing;
  expect((await outcome).code).toBe("CLOSED");
});

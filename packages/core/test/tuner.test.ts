import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { OffloadError } from "../src/index.ts";
import { DEFINITION } from "../src/internal.ts";
import { VERSION } from "../src/version.ts";
import { fakeCpu, gate } from "./support/fake-plugin.ts";
import { onEveryFlavour, openChecked } from "./support/flavours.ts";
import { add, FAULT, fakeKernel, ints, turn } from "./support/kernels.ts";

let cacheDir: string;
let clock = 0;

beforeEach(() => {
  cacheDir = mkdtempSync(join(tmpdir(), "offload-tuner-"));
  vi.stubEnv("OFFLOAD_CACHE_DIR", cacheDir);
  vi.spyOn(performance, "now").mockImplementation(() => clock);
});

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  rmSync(cacheDir, { recursive: true });
});

const TIMES = { plain: 12, proposed: 10, quick: 6, slow: 11 };

function records(): string[] {
  const names = readdirSync(cacheDir, { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.includes(".record")).map((name) => join(cacheDir, name));
}

/** y += by * x, under schedules that move the clock by `times`. `ran` lists the schedule of every launch and trial. */
function scheduled(times = TIMES, { offer = () => ({}), during = () => undefined, text = "axpy" } = {}) {
  const ran: string[] = [];
  const under = (name) => {
    const body = ({ x, y, by }, n, launch) => {
      ran.push(name);
      clock += times[name].call?.() ?? times[name];
      const outcome = during(name, { x, y }, launch);
      for (let i = 0; i < n; i++) y[i] += by * x[i];
      return outcome;
    };
    Object.assign(body, { schedule: name, toJSON: () => text });
    return fakeKernel("axpy", { x: "i32[]", y: "i32[]", by: "i32" }, body, { writes: ["y"], canFault: true });
  };
  const kernel = under("plain");
  const programOf = (made) => made[DEFINITION].specialise();
  const plain = { name: "plain", program: programOf(kernel) };
  const others = Object.keys(times).filter((name) => name !== "plain");
  const [proposed, ...rest] = others.map((name) => ({ name, program: programOf(under(name)) }));
  const alternatives = () => [...rest, plain];
  plain.program.offer = (_kind, facts) => ({
    proposed,
    plain,
    work: 2 ** 24,
    alternatives,
    ...offer(facts, plain, rest),
  });
  return { kernel, ran };
}

const argsOf = () => ({ x: ints(1, 2), y: ints(10, 20), by: 1 });

function withSchedules(open) {
  return (options = {}, ...rest) => open({ extras: true, ...options, schedules: "grid" }, ...rest);
}

async function nextSchedule(device, { kernel, ran }, range = 2) {
  await device.run(kernel, range, argsOf());
  return ran.at(-1);
}

onEveryFlavour((openPlain) => {
  const open = withSchedules(openPlain);

  test("a first launch runs the plain schedule, later ones the proposed one, and each adds once", async () => {
    const { device, plugin } = await open();
    const { kernel, ran } = scheduled();
    const args = { ...argsOf(), x: device.from(ints(1, 2)), y: device.from(ints(10, 20)) };
    await device.run(kernel, 2, args);
    expect(plugin.live.module).toBe(1);
    await Promise.all([1, 2, 3].map(() => device.run(kernel, 2, args)));
    expect(ran).toEqual(["plain", "proposed", "proposed", "proposed"]);
    expect(await args.y.read()).toEqual(ints(14, 28));
    expect(records()).toEqual([]);
  });

  test("prepare keeps the quickest, and leaves no trace of its trials", async () => {
    const { device } = await open();
    const log = vi.spyOn(console, "log");
    const made = scheduled(TIMES, { during: (_name, _arrays, { report }) => report.log(0, [1]) });
    const args = argsOf();
    const before = device.stats();
    await device.prepare(made.kernel, 2, args);
    expect([args, device.stats(), log.mock.calls]).toEqual([argsOf(), before, []]);
    log.mockImplementation(() => {});
    expect(await nextSchedule(device, made)).toBe("quick");
  });

  test("trials read what the device holds, and each sample starts from it again", async () => {
    const { device } = await open();
    const seen = new Set();
    const times = { plain: 40, proposed: 30, quick: 25 };
    const { kernel } = scheduled(times, { during: (_name, { x, y }) => void seen.add(`${x} ${y}`) });
    const [x, y] = [ints(1, 2), device.from(ints(7, 8))];
    await device.data({ to: [x] }, async () => {
      await device.run(add, 2, { x, by: 2 });
      await device.prepare(kernel, 2, { x, y, by: 1 });
    });
    expect([[...seen], await y.read()]).toEqual([["3,4 7,8"], ints(7, 8)]);
    seen.clear();
    const fresh = scheduled(times, { during: (_name, { x, y }) => void seen.add(`${x} ${y}`), text: "another" });
    await device.prepare(fresh.kernel, 2, { x, y: device.alloc("i32", 2), by: 1 });
    expect([...seen]).toEqual(["1,2 0,0"]);
  });

  test("a fault in a trial is not reported, and stops no later work", async () => {
    const { device } = await open();
    const made = scheduled(TIMES, { during: (_name, { x }) => (x[0] < 0 ? FAULT : undefined) });
    await device.prepare(made.kernel, 2, { ...argsOf(), x: ints(-1, 0) });
    expect([made.ran, records()]).toEqual([["proposed"], []]);
    const args = argsOf();
    await device.run(made.kernel, 2, args);
    expect(args.y).toEqual(ints(11, 22));
  });
});

const open = withSchedules(openChecked);

describe("the first launch gets the proposed schedule", () => {
  test.each([
    ["if it is huge", {}, { work: 2 ** 41 }],
    ["if no other gives its bits", {}, { plain: undefined, alternatives: undefined }],
    ["on a simulator", { manifest: { simulated: true } }, {}],
  ])("%s", async (_, options, offer) => {
    const { device, plugin } = await open(options, { device: "fake" });
    expect(await nextSchedule(device, scheduled(TIMES, { offer: () => offer }))).toBe("proposed");
    expect(plugin.live.module).toBe(1);
  });
});

test("a plugin without schedules gets one program, and no trials", async () => {
  const { device, plugin } = await openChecked();
  const made = scheduled();
  await device.prepare(made.kernel, 2, argsOf());
  for (const _ of [1, 2]) await nextSchedule(device, made);
  expect([made.ran, plugin.live.module]).toEqual([["plain", "plain"], 1]);
});

test("a scalar that changes the proposal changes the schedule, within a queue's run of launches", async () => {
  const { device } = await open({ streams: true, delay: () => 1 });
  const offer = ({ values }, _plain, [quick]) => ({ plain: undefined, ...(values[2] > 1 && { proposed: quick }) });
  const { kernel, ran } = scheduled(TIMES, { offer });
  const [x, y] = [device.from(ints(1, 2)), device.from(ints(0, 0))];
  await Promise.all([1, 2, 1, 3].map((by) => device.run(kernel, 2, { x, y, by })));
  expect(ran).toEqual(["proposed", "quick", "proposed", "quick"]);
});

test("a launch that was planned before the tuning runs the tuned schedule after it", async () => {
  const blocker = gate();
  let isHolding = true;
  const { device } = await open({ delay: () => (isHolding ? blocker.delay() : 0) });
  const { kernel, ran } = scheduled();
  const args = { x: device.from(ints(1, 2)), y: device.from(ints(0, 0)), by: 1 };
  for (const _ of [1, 2]) await device.run(kernel, 2, args);
  blocker.shut();
  const launches = [device.run(add, 1, { x: args.x, by: 0 }), device.run(kernel, 2, args)];
  isHolding = false;
  await device.prepare(kernel, 2, args);
  ran.length = 0;
  blocker.open();
  await Promise.all(launches);
  expect(ran).toEqual(["quick"]);
});

test("a schedule that the device refuses gives way to the plain one", async () => {
  const compile = (_, program) => {
    if (program.ir.schedule !== "plain") throw new OffloadError("UNSUPPORTED", "too large");
    return { format: "ir", data: program };
  };
  const { device } = await open({ symbols: { compile } });
  const made = scheduled();
  for (const _ of [1, 2, 3]) expect(await nextSchedule(device, made)).toBe("plain");
});

let luckyCalls = 0;

test.each([
  ["by less than the margin", () => 9.9],
  ["only now and then", () => (++luckyCalls < 5 ? 5 : 10.5)],
])("an alternative that wins %s is not kept", async (_, quick) => {
  const { device } = await open();
  const made = scheduled({ ...TIMES, quick });
  await device.prepare(made.kernel, 2, argsOf());
  expect(made.ran).toContain("quick");
  expect(await nextSchedule(device, made)).toBe("proposed");
});

test.each([
  ["on a simulator", { manifest: { simulated: true } }, 10],
  ["when memory is short", { capacity: 16 }, 10],
  ["without copies on the device", { extras: false }, 10],
  ["for a long launch", {}, 600],
  ["for a very short launch", {}, 0.001],
])("prepare tries no alternative %s", async (_, options, proposed) => {
  const { device, plugin } = await open(options, { device: "fake" });
  const made = scheduled({ ...TIMES, proposed });
  await device.prepare(made.kernel, 2, argsOf());
  expect([plugin.live.module, device.stats().liveBytes, records()]).toEqual([1, 0, []]);
  expect(await nextSchedule(device, made)).toBe("proposed");
});

test("the time of tuning is bounded, however many alternatives there are", async () => {
  const { device } = await open();
  const many = Array.from({ length: 50 }, (_, at) => [`other ${at}`, 300]);
  const made = scheduled({ plain: 400, proposed: 400, ...Object.fromEntries(many) });
  const started = clock;
  await device.prepare(made.kernel, 2, argsOf());
  expect(clock - started).toBeLessThanOrEqual(13_000);
  expect(await nextSchedule(device, made)).toBe("other 0");
});

test("an endless trial is stopped", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const launch = (_device, _module, { signal }) =>
    new Promise((resolve) => {
      signal.addEventListener("abort", () => resolve());
      vi.advanceTimersByTime(500);
    });
  const { device } = await open({ symbols: { launch } });
  await device.prepare(scheduled().kernel, 2, argsOf());
  expect([device.stats().liveBytes, records()]).toEqual([0, []]);
});

test("close() ends the trials", async () => {
  const { device, runtime } = await open({ streams: true, delay: () => 1 });
  const { kernel, ran } = scheduled();
  const prepared = device.prepare(kernel, 2, argsOf());
  while (ran.length === 0) await turn();
  await runtime.close();
  await prepared;
  expect([ran.includes("quick"), records()]).toEqual([false, []]);
});

test("a CPU that stands in is not given another device's memory", async () => {
  const cpu = fakeCpu({ schedules: "lanes" });
  const compile = () => {
    throw new OffloadError("UNSUPPORTED", "it cannot");
  };
  const { device } = await open({ symbols: { compile } }, {}, cpu);
  const { kernel, ran } = scheduled();
  await device.prepare(kernel, 2, { ...argsOf(), y: device.from(ints(1, 2)) });
  expect([ran, cpu.calls.includes("copy")]).toEqual([[], false]);
});

test("OFFLOAD_DEBUG says which schedule a launch gets, and why", async () => {
  vi.stubEnv("OFFLOAD_DEBUG", "1");
  const error = vi.spyOn(console, "error").mockImplementation(() => {});
  const { device, runtime } = await open();
  const made = scheduled();
  await nextSchedule(device, made);
  await device.prepare(made.kernel, 2, argsOf());
  await runtime.close();
  expect(error.mock.calls.flat().filter((line) => line.includes("takes the schedule"))).toEqual([
    'offload: fake:0: axpy takes the schedule "plain": it compiles soonest, and this is its first launch',
    'offload: fake:0: axpy takes the schedule "proposed": the cost model proposes it',
    'offload: fake:0: axpy takes the schedule "quick": it took 6.00 ms, and the proposed one 10.0',
  ]);
});

describe("the disk cache", () => {
  async function tuned(made = scheduled()) {
    await (await open()).device.prepare(made.kernel, 2, argsOf());
    return made;
  }

  async function settlesOn(made = scheduled(), options = {}, range = 2) {
    const { device } = await open(options);
    expect(await nextSchedule(device, made, range)).toBe("plain");
    return nextSchedule(device, made, range);
  }

  test("serves a later runtime, with prepare or without", async () => {
    await tuned();
    expect(await settlesOn()).toBe("quick");
    expect((await tuned()).ran).toEqual([]);
  });

  test("serves a first launch, where the plain schedule is the proposed one", async () => {
    const offer = (_facts, plain, others) => ({ proposed: plain, alternatives: () => others });
    await tuned(scheduled(TIMES, { offer }));
    const { device, plugin } = await open();
    expect([await nextSchedule(device, scheduled(TIMES, { offer })), plugin.live.module]).toEqual(["quick", 1]);
  });

  test("is keyed by the package's version", () => {
    expect(VERSION).toBe(JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8")).version);
  });

  test("does not serve another kernel, device or size", async () => {
    await tuned();
    expect(await settlesOn(scheduled(TIMES, { text: "another" }))).toBe("proposed");
    expect(await settlesOn(scheduled(), { manifest: { description: "another" } })).toBe("proposed");
    expect(await settlesOn(scheduled(), {}, 1)).toBe("proposed");
  });

  test("ignores a damaged or foreign record, and prepare replaces it", async () => {
    await tuned(scheduled(TIMES, { text: "another" }));
    const [foreign] = records();
    await tuned();
    const own = records().find((path) => path !== foreign);
    const good = readFileSync(own, "utf8");
    for (const text of ["", good.slice(0, -1), good.replace("quick", "slow"), readFileSync(foreign, "utf8")]) {
      writeFileSync(own, text);
      expect(await settlesOn()).toBe("proposed");
    }
    await tuned();
    expect(await settlesOn()).toBe("quick");
  });

  test("is not needed for a runtime to keep its own choice", async () => {
    writeFileSync(join(cacheDir, "file"), "");
    vi.stubEnv("OFFLOAD_CACHE_DIR", join(cacheDir, "file"));
    const { device } = await open();
    const made = scheduled();
    await device.prepare(made.kernel, 2, argsOf());
    expect(await nextSchedule(device, made)).toBe("quick");
  });

  test("gets one whole record from callers and runtimes that tune at once", async () => {
    const alone = (await tuned(scheduled(TIMES, { text: "another" }))).ran.length;
    const [{ device }, made] = [await open(), scheduled()];
    await Promise.all([1, 2, 3].map(() => device.prepare(made.kernel, 2, argsOf())));
    expect(made.ran.length).toBe(alone);
    for (const path of records()) rmSync(path);
    await Promise.all([tuned(), tuned(), tuned()]);
    expect(records().length).toBe(1);
    expect((await tuned()).ran).toEqual([]);
  });
});

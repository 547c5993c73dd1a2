/** A deterministic simulation of a server: many callers share a device, while signals abort and the driver fails. */
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { OffloadError } from "../src/index.ts";
import { fakeCpu, NOTHING_LIVE, open } from "./support/fake-plugin.ts";
import { add, FAULT, fakeKernel, ints, mix, mixInF64, sometimesDeferring, sum, turn } from "./support/kernels.ts";

const RUNS = Number(process.env.MODEL_RUNS ?? 40);

/** Sets all of y, or faults with an error that quotes its caller. */
const stamp = fakeKernel(
  "stamp",
  { y: "i32[]", id: "i32", bad: "bool" },
  ({ y, id, bad }) => (bad ? y.fill(-1) && FAULT : void y.fill(id)),
  {
    writes: ["y"],
    canFault: true,
    overwrites: () => true,
    explainFault: (_site, _low, _high, { values }) => new OffloadError("BOUNDS", `request ${values[1]}`),
  },
);

/** Each awaits its own work, though not each promise. All read `weights`, which is mapped, and `table`, which is not. */
const REQUESTS = {
  async launch({ queue, id, bad, options }) {
    const y = ints(0, 0);
    await queue.run(stamp, 2, { y, id, bad }, options);
    return [...y];
  },
  async refused({ queue, id, weights }) {
    const y = ints(id, 1);
    queue.run(add, 2, { x: y, by: id + 0.5 });
    await queue.run(mix, 2, { x: weights, y });
  },
  async chain({ device, queue, id, bad, options, weights }) {
    using y = device.alloc("i32", 2);
    queue.run(stamp, 2, { y, id, bad }, options);
    queue.run(mix, 2, { x: weights, y });
    queue.run(add, 1, { x: y, by: 1 });
    return await queue.run(sum, 2, { x: y });
  },
  async pipeline({ device, queue, id, bad, options }) {
    using y = device.from(ints(id, 2));
    using z = device.alloc("i32", 2);
    const launches = [
      queue.run(stamp, 1, { y: z, id, bad }),
      queue.run(mix, 2, { x: z, y }, options),
      queue.run(add, 2, { x: y, by: 3 }),
    ];
    const [contents] = await Promise.all([y.read(), ...launches]);
    return [...contents];
  },
  async region({ queue, id, bad, options, table }) {
    const [y, scratch] = [ints(id, 5), ints(9, 9)];
    await queue.data({ to: [table], from: [y], alloc: [scratch] }, async () => {
      queue.run(stamp, 1, { y: ints(0), id, bad });
      queue.run(mix, 2, { x: table, y: scratch }, options);
      queue.run(mix, 1, { x: scratch, y });
    });
    return [...y, ...scratch];
  },
  async doomedRegion({ queue, id, bad, table }) {
    queue.run(stamp, 1, { y: ints(0), id, bad });
    return await queue.data({ to: [table] }, () => queue.run(sum, 2, { x: table }));
  },
  async sleepyRegion({ queue, id, bad, options }) {
    const [y, z] = [ints(id, 5), ints(0, 0)];
    await queue.data({ tofrom: [y] }, async () => {
      await queue.run(add, 2, { x: y, by: 1 }, options);
      await turn();
      queue.copy(z, y);
      queue.fill(y.subarray(1), 7);
      await queue.run(stamp, 1, { y: y.subarray(0, 1), id, bad });
    });
    return [...y, ...z];
  },
  async stored({ device, queue, id, bad, options, weights }) {
    using y = device.alloc("i32", 2);
    using total = device.alloc("i32", 1);
    queue.run(stamp, 2, { y, id, bad });
    queue.run(sum, 2, { x: weights }, { into: y.subarray(1) });
    queue.run(sum, 2, { x: y }, { ...options, into: total });
    return await queue.run(sum, 1, { x: total });
  },
  async graph({ device, queue, id, bad, options, weights }) {
    using y = device.from(ints(id, 2));
    using step = queue.graph((recording) => {
      using scratch = device.alloc("i32", 2);
      recording.run(mix, 2, { x: weights, y });
      recording.run(sum, 2, { x: y }, { into: scratch.subarray(1) });
      recording.run(stamp, 1, { y: scratch.subarray(0, 1), id, bad });
      recording.copy(y, scratch);
    });
    step.run();
    step.run({ ...options, times: 3 });
    return await queue.run(sum, 2, { x: y });
  },
  async fallback({ device, queue, id, options, weights }) {
    using y = device.from(ints(id, 2));
    queue.run(mixInF64, 2, { x: weights, y }, options);
    return [...(await y.read())];
  },
};

const rarely = (n) => fc.nat(n).map((value) => value === 1);
const request = fc.record({
  kind: fc.constantFrom(...Object.keys(REQUESTS)),
  bad: rarely(4),
  /** In turns of the event loop; -1 is before the call, and 0 right after it. */
  abortAfter: fc.option(fc.integer({ min: -1, max: 40 }), { freq: 2 }),
  pause: fc.nat(2),
});
const caller = fc.record({ ownQueue: rarely(3), requests: fc.array(request, { minLength: 1, maxLength: 4 }) });
const world = fc.record({
  callers: fc.array(caller, { minLength: 2, maxLength: 24, size: "max" }),
  waits: fc.array(fc.constantFrom(0, 0, 1, 2, 4), { minLength: 1, maxLength: 13 }),
  /** The turns that kernels take to compile on another thread. */
  compiles: fc.array(fc.constantFrom(0, 0, 1, 3), { minLength: 1, maxLength: 7 }),
  graphs: fc.boolean(),
  faultyCalls: fc.array(fc.nat(200), { maxLength: 8 }),
});

const outcomeOf = (promise) =>
  promise.then(
    (value) => ({ value }),
    (error) => ({ error }),
  );
const summaryOf = ({ value, error }) => (error ? `${error.code}: ${error.message}` : value);

async function openDevice(options) {
  const fixture = await open({ manifest: { numberTypes: ["f32"] }, ...options }, {}, fakeCpu({ delay: options.delay }));
  const weights = ints(3, 4);
  await fixture.device.enter({ to: [weights] });
  return { ...fixture, weights, table: ints(6, 7) };
}

/** A failure in one of these is one operation's. After one in `wait`, nothing in flight can be trusted. */
const FALLIBLE = [
  "alloc",
  "load",
  "copyIn",
  "copyOut",
  "copy",
  "fill",
  "launch",
  "launchInto",
  "createGraph",
  "replay",
  "wait",
];

async function simulate(flavour, { callers, waits, compiles, graphs, faultyCalls }) {
  const injected = new Map();
  let [delays, calls] = [0, Number.NaN];
  const intercept = (name, call) => {
    if (!FALLIBLE.includes(name) || !faultyCalls.includes(calls++)) return call();
    const error = new OffloadError(name === "alloc" ? "PLUGIN" : "DRIVER", `injected into ${name}`);
    injected.set(error, { name, victims: 0 });
    if (name === "wait") return Promise.resolve(call()).then(() => Promise.reject(error));
    throw error;
  };
  const shared = await openDevice({ ...flavour, graphs, intercept, delay: () => waits[delays++ % waits.length] });
  const lonely = await openDevice(flavour);
  calls = 0;

  let launches = 0;
  const vary = sometimesDeferring(() => compiles[launches++ % compiles.length]);
  const varied = (queue) => {
    const { run } = queue;
    return Object.assign(queue, { run: (kernel, ...rest) => run.call(queue, vary(kernel), ...rest) });
  };
  varied(shared.device);

  const records = [];
  const serve = async ({ ownQueue, requests }) => {
    const queue = ownQueue ? varied(shared.device.queue()) : shared.device;
    for (const { kind, bad, abortAfter, pause } of requests) {
      for (let turns = 0; turns < pause; turns++) await turn();
      const record = { kind, bad, id: records.length, reason: new Error("aborted") };
      records.push(record);
      const controller = new AbortController();
      if (abortAfter === -1) controller.abort(record.reason);
      const options = abortAfter === null ? undefined : { signal: controller.signal };
      const outcome = outcomeOf(REQUESTS[kind]({ ...shared, queue, id: record.id, bad, options }));
      for (let turns = 0; turns < abortAfter; turns++) await Promise.race([turn(), outcome]);
      controller.abort(record.reason);
      record.outcome = await outcome;
    }
  };
  await Promise.all(callers.map(serve));
  calls = Number.NaN;

  for (const { kind, bad, id, reason, outcome } of records) {
    if (injected.has(outcome.error)) injected.get(outcome.error).victims++;
    else if (outcome.error !== reason) {
      const alone = await outcomeOf(REQUESTS[kind]({ ...lonely, queue: lonely.device, id, bad }));
      expect(summaryOf(outcome), `request ${id}, ${kind}`).toEqual(summaryOf(alone));
    }
  }
  // Callers who wait for one build share its fate.
  for (const { name, victims } of injected.values()) {
    if (name !== "wait" && name !== "load") expect(victims, `the victims of a fault in ${name}`).toBeLessThan(2);
  }
  await shared.device.exit({ release: [shared.weights] });
  await vi.waitFor(() => expect(shared.device.stats()).toMatchObject({ mappings: 0, liveBytes: 0 }), { interval: 1 });
  await Promise.all([shared.runtime.close(), lonely.runtime.close()]);
  expect([shared.plugin.violations, shared.plugin.live]).toEqual([[], NOTHING_LIVE]);
  return records;
}

test.each([
  ["discrete", false],
  ["discrete", true],
  ["shared", false],
  ["shared", true],
])("on a %s device (streams: %s), each caller gets what it would get alone", async (mode, streams) => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const seen = { values: 0, aborts: 0, faults: 0, injected: 0 };
  const property = fc.asyncProperty(world, async (input) => {
    for (const { outcome, reason } of await simulate({ mode, streams }, input)) {
      if (outcome.error === undefined) seen.values++;
      else if (outcome.error === reason) seen.aborts++;
      else seen[outcome.error.message.startsWith("injected") ? "injected" : "faults"]++;
    }
  });
  await fc.assert(property, { seed: Number(process.env.MODEL_SEED ?? 1), numRuns: RUNS, timeout: 10_000 });
  expect(Math.min(...Object.values(seen)), JSON.stringify(seen)).toBeGreaterThan(RUNS / 2);
  expect(warn.mock.calls.flat().filter((line) => !line.includes("mixInF64 runs on"))).toEqual([]);
  warn.mockRestore();
});

import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { fakeCpu, NOTHING_LIVE, open } from "./support/fake-plugin.ts";
import { check, errorOf, mix, mixInF64, sometimesDeferring, sum, turn } from "./support/kernels.ts";
import { Model } from "./support/model.ts";

const SIZES = [8, 8, 4];
const QUEUES = 3;
const RUNS = Number(process.env.MODEL_RUNS ?? 150);

const range = fc.nat(SIZES.length - 1).chain((buffer) => {
  const size = SIZES[buffer];
  const anywhere = fc.tuple(fc.nat(size), fc.nat(size)).map((ends) => ends.sort());
  const usual = fc.constantFrom([0, size], [0, size], [0, size / 2], [size / 2, size]);
  return fc.oneof({ arbitrary: usual, weight: 4 }, anywhere).map(([start, end]) => ({ buffer, start, end }));
});
const rarely = fc.nat(7).map((n) => n === 3);
const options = fc.record({ always: rarely, present: rarely, snapshot: rarely });
const clauses = (...names) =>
  fc.dictionary(fc.constantFrom(...names), fc.array(range, { minLength: 1, maxLength: 2 }), { minKeys: 1, maxKeys: 2 });
const step = (type, fields) =>
  fc.record({ type: fc.constant(type), queue: fc.nat(QUEUES - 1), byPromise: fc.boolean(), ...fields });

/** Its `x` and `y` pick among the ranges that are present when it is recorded. */
const recordedCall = fc.record({
  type: fc.constantFrom("mix", "mix", "accumulate", "accumulate", "fill", "copy"),
  x: fc.nat(),
  y: fc.nat(),
  onCpu: rarely,
  value: fc.integer({ min: 1, max: 99 }),
});

const simpleSteps = [
  step("enter", { clauses: clauses("to", "alloc"), options }),
  step("update", { clauses: clauses("to", "from"), options }),
  step("mix", { x: range, y: range, onCpu: rarely }),
  step("mix", { x: range, y: range, onCpu: rarely }),
  step("sum", { x: range }),
  step("fill", { x: range, value: fc.integer({ min: 1, max: 99 }) }),
  step("copy", { x: range, y: range }),
  step("look", { x: range }),
  step("into", { x: range, y: range }),
  step("replay", { which: fc.nat(), times: fc.nat(3) }),
];
const singleExit = step("exit", { clauses: fc.record({ from: fc.tuple(range) }), options });
const { steps } = fc.letrec((tie) => ({
  steps: fc.array(tie("step"), { maxLength: 25, size: "max" }),
  step: fc.oneof(
    { maxDepth: 2 },
    ...simpleSteps,
    step("exit", { clauses: clauses("from", "from", "release", "delete"), options }),
    step("record", { calls: fc.array(recordedCall, { minLength: 1, maxLength: 3 }), times: fc.nat(3) }),
    step("pass", {}),
    step("pause", {}),
    step("data", {
      clauses: clauses("to", "from", "tofrom", "alloc"),
      options,
      body: fc.array(tie("step"), { maxLength: 5 }),
      throws: rarely,
    }),
    step("fault", {
      behind: fc.array(fc.oneof(...simpleSteps, singleExit), { maxLength: 4 }),
      heir: fc.nat(QUEUES - 1),
    }),
  ),
}));

/** Runs each step on the runtime without waiting, and on the model, and orders the queues that share a buffer. */
class Twin {
  outcomes = [];
  /** For each buffer, the last operation that used it. */
  users = [];
  graphs = [];
  replays = 0;

  constructor(device, vary) {
    this.vary = vary;
    this.device = device;
    this.queues = [device, ...Array.from({ length: QUEUES - 1 }, () => device.queue())];
    this.buffers = SIZES.map((size) => new Int32Array(size));
    this.model = new Model(SIZES, device.memory.mode === "shared");
  }

  view = ({ buffer, start, end }) => this.buffers[buffer].subarray(start, end);

  views(lists) {
    return Object.fromEntries(Object.entries(lists).map(([clause, ranges]) => [clause, ranges.map(this.view)]));
  }

  /** A snapshot reads the host at the call, so it is only comparable when the host is at rest. */
  optionsOf({ options }) {
    return { ...options, snapshot: options.snapshot && !this.model.inPlace && this.queues.every(({ idle }) => idle) };
  }

  order(step, start) {
    const queue = this.queues[step.queue];
    const ranges = step.clauses ? Object.values(step.clauses).flat() : (step.calls ?? [step]).flatMap(rangesOf);
    for (const { buffer } of ranges) {
      const user = this.users[buffer];
      if (user && user.queue !== queue) queue.waitFor(step.byPromise ? user.promise : user.queue);
    }
    const promise = start(queue);
    if (step.type !== "data") for (const { buffer } of ranges) this.users[buffer] = { queue, promise };
    return promise;
  }

  call(step) {
    const { type, x, y } = step;
    const n = y && Math.min(x.end - x.start, y.end - y.start);
    return this.order(step, (queue) => {
      if (step.clauses) return queue[type](this.views(step.clauses), this.optionsOf(step));
      if (type === "mix")
        return queue.run(this.vary(step.onCpu ? mixInF64 : mix), n, { x: this.view(x), y: this.view(y) });
      if (type === "sum") return queue.run(this.vary(sum), 1, { x: this.view(x) });
      if (type === "fill") return queue.fill(this.view(x), step.value);
      if (type === "look") return queue.callback(() => [...this.view(x)]);
      if (type === "pass") return queue.run(check, 1, { bad: false });
      if (type === "replay") return step.graph?.run({ times: step.times }) ?? queue.finish();
      if (type === "into") {
        using total = this.device.alloc("i32", 1);
        const first = this.view(y).subarray(0, 1);
        queue.run(this.vary(sum), 1, { x: this.view(x) }, { into: total });
        return queue.copy(first, total.subarray(0, first.length));
      }
      const through = this.device.alloc("i32", n);
      queue.copy(through, this.view(x).subarray(0, n));
      const copied = queue.copy(this.view(y).subarray(0, n), through);
      through.free();
      return copied;
    });
  }

  /** Records calls on the ranges that are present, and gives the step that replays them. */
  record({ queue, calls: picks, times, byPromise }) {
    const present = this.model.mappings.map(({ buffer, start, end }) => ({ buffer, start, end }));
    const pick = (number) => present[number % present.length];
    const calls = present.length === 0 ? [] : picks.map((call) => ({ ...call, x: pick(call.x), y: pick(call.y) }));
    const graph = this.queues[queue].graph((recording) => {
      for (const { type, onCpu, value, ...ranges } of calls) {
        const [x, y] = [this.view(ranges.x), this.view(ranges.y)];
        const n = Math.min(x.length, y.length);
        if (type === "mix") recording.run(this.vary(onCpu ? mixInF64 : mix), n, { x, y });
        else if (type === "fill") recording.fill(x, value);
        else if (type === "copy") recording.copy(y.subarray(0, n), x.subarray(0, n));
        else {
          // The second element is right only if each replay finds it 0 again.
          using pair = this.device.alloc("i32", 2);
          recording.run(this.vary(sum), 1, { x }, { into: pair.subarray(0, 1) });
          recording.run(mix, 1, { x: pair.subarray(0, 1), y: pair.subarray(1) });
          recording.run(mix, 1, { x: pair.subarray(1), y });
        }
      }
    });
    this.graphs.push({ graph, queue, calls });
    return { type: "replay", which: this.graphs.length - 1, times, byPromise };
  }

  /** A replay goes to its graph's queue. With `queue`, it picks among that one's graphs. */
  resolve(step, queue) {
    if (step.type === "record") return this.resolve(this.record(step));
    const graphs = this.graphs.filter((graph) => queue === undefined || graph.queue === queue);
    return step.type === "replay" ? { ...step, ...graphs[step.which % graphs.length] } : step;
  }

  predictReplay({ calls = [], times }) {
    const { model } = this;
    for (const { type, x, y } of calls) {
      const n = Math.min(x.end - x.start, y.end - y.start);
      const ranges = type === "fill" ? [x] : type === "copy" ? [y, x].map((r) => ({ ...r, end: r.start + n })) : [x, y];
      for (const range of ranges) if (model.find(range) === undefined) throw new Error("ARGUMENT");
    }
    for (const call of Array(times).fill(calls).flat()) {
      this.replays++;
      if (call.type !== "accumulate") this.predict(call);
      else {
        const [total, to] = [this.predict({ type: "sum", x: call.x }) | 0, model.memoryOf(call.y)];
        to[call.y.start] = (3 * to[call.y.start] + total) | 0;
      }
    }
  }

  /** Applies a step to the model, and returns the value of its promise. */
  predict(step, outcome = "ends well") {
    const { type, x, y, clauses, options, value } = step;
    const { model } = this;
    const n = y && Math.min(x.end - x.start, y.end - y.start);
    if (type === "enter") model.enter(clauses, options, "enter");
    if (type === "exit") model.leave(model.lookUp(clauses, options), options, "enter", outcome);
    if (type === "update") model.update(clauses, options);
    if (type === "fill") model.write(x, Array(x.end - x.start).fill(value));
    if (type === "copy") model.write(y, model.read(x).slice(0, n));
    if (type === "replay") this.predictReplay(step);
    if (type === "into") model.write(y, [this.predict({ type: "sum", x }) | 0].slice(0, y.end - y.start));
    if (type === "look") return model.host[x.buffer].slice(x.start, x.end);
    if (type === "sum")
      return model
        .memoryOf(x)
        .slice(x.start, x.end)
        .reduce((a, b) => a + b, 0);
    if (type === "mix" && n > 0) {
      const [from, to] = [model.memoryOf(x), model.memoryOf(y)];
      for (let i = 0; i < n; i++) to[y.start + i] = (3 * to[y.start + i] + from[x.start + i]) | 0;
    }
  }

  async run(steps) {
    for (const given of steps) {
      const step = this.resolve(given);
      if (step.type === "pause") await (step.byPromise ? this.outcomes.at(-2)?.promise : turn());
      else if (step.type === "data") await this.region(step);
      else if (step.type === "fault") await this.fault(step);
      else {
        const promise = this.call(step);
        const { refused, value } = attempt(() => this.predict(step));
        if (refused) await this.expectFailure(promise, refused);
        else this.outcomes.push({ promise, value });
      }
      expect(this.device.stats().mappings).toBe(this.model.mappings.length);
      if (step.x) expect(this.device.isPresent(this.view(step.x))).toBe(this.model.isPresent(step.x));
    }
  }

  async region(step) {
    const { refused, value: items } = attempt(() => this.model.enter(step.clauses, step.options, "data"));
    const body = async () => {
      await this.run(step.body);
      this.order(step, () => {});
      if (step.throws) throw Object.assign(new Error("from the body"), { code: "BODY" });
      return "done";
    };
    const promise = this.order(step, (queue) => queue.data(this.views(step.clauses), body, this.optionsOf(step)));
    if (refused || step.throws) await this.expectFailure(promise, refused ? "MAPPING" : "BODY");
    else expect(await promise).toBe("done");
    if (!refused) this.model.leave(items, step.options, "data", step.throws ? "throws" : "ends well");
  }

  async fault(step) {
    const queue = this.queues[step.queue];
    queue.run(this.vary(check), 1, { bad: true });
    // An exit would take back a doomed enter ahead of it, which the model never made.
    const firstEnter = step.behind.findIndex(({ type }) => type === "enter");
    for (const [at, doomed] of step.behind.entries()) {
      if (doomed.type === "exit" && firstEnter >= 0 && at > firstEnter) continue;
      this.call({ ...this.resolve(doomed, step.queue), queue: step.queue });
      if (doomed.type === "exit") attempt(() => this.predict(doomed, "is stopped"));
    }
    const heir = this.queues[step.heir];
    heir.waitFor(queue);
    await this.expectFailure(heir.fill(this.buffers[0], -1), "BOUNDS");
  }

  /** Once the error is received, every queue works again. */
  async expectFailure(promise, code) {
    expect((await errorOf(promise)).code).toBe(code);
    await this.finish();
  }

  async finish() {
    await Promise.all(this.queues.map((queue) => queue.finish()));
    this.users = [];
  }
}

function rangesOf({ x = [], y = [] }) {
  return [x, y].flat();
}

function attempt(action) {
  try {
    return { value: action() };
  } catch (error) {
    if (error.message !== "MAPPING" && error.message !== "ARGUMENT") throw error;
    return { refused: error.message };
  }
}

test.each([
  ["discrete", false],
  ["discrete", true],
  ["shared", false],
  ["shared", true],
])("random programs on a %s device (streams: %s) do what the sequential model does", async (mode, streams) => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const delays = fc.array(fc.constantFrom(0, 0, 1, 2, 5), { minLength: 1, maxLength: 17 });
  let replayed = 0;
  const property = fc.asyncProperty(
    steps,
    delays,
    fc.boolean(),
    fc.boolean(),
    fc.boolean(),
    async (program, waits, extras, defers, graphs) => {
      let calls = 0;
      const delay = () => waits[calls++ % waits.length];
      const manifest = { numberTypes: ["f32"] };
      const { runtime, device, plugin } = await open(
        { mode, streams, extras, graphs, delay, manifest },
        {},
        fakeCpu({ delay }),
      );
      const twin = new Twin(device, sometimesDeferring(defers ? delay : () => 0));
      await twin.run(program);
      await twin.finish();
      const everything = twin.model.mappings.map(({ buffer, start, end }) => ({ buffer, start, end }));
      await twin.run([{ type: "exit", queue: 0, clauses: { from: everything, delete: everything }, options: {} }]);
      for (const { promise, value } of twin.outcomes) expect(await promise).toEqual(value);
      for (const [index, buffer] of twin.buffers.entries()) expect([...buffer]).toEqual(twin.model.host[index]);
      for (const { graph } of twin.graphs) graph.free();
      replayed += twin.replays;
      expect(device.stats()).toMatchObject({ mappings: 0, liveBytes: 0 });
      await runtime.close();
      expect([plugin.violations, plugin.live]).toEqual([[], NOTHING_LIVE]);
    },
  );
  await fc.assert(property, { seed: Number(process.env.MODEL_SEED ?? 1), numRuns: RUNS, timeout: 5000 });
  expect(replayed).toBeGreaterThan(RUNS / 2);
  expect(warn.mock.calls.flat().filter((line) => !line.includes("mixInF64 runs on"))).toEqual([]);
  warn.mockRestore();
});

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

const simpleSteps = [
  step("enter", { clauses: clauses("to", "alloc"), options }),
  step("update", { clauses: clauses("to", "from"), options }),
  step("mix", { x: range, y: range, onCpu: rarely }),
  step("mix", { x: range, y: range, onCpu: rarely }),
  step("sum", { x: range }),
  step("fill", { x: range, value: fc.integer({ min: 1, max: 99 }) }),
  step("copy", { x: range, y: range }),
  step("look", { x: range }),
];
const singleExit = step("exit", { clauses: fc.record({ from: fc.tuple(range) }), options });
const { steps } = fc.letrec((tie) => ({
  steps: fc.array(tie("step"), { maxLength: 25, size: "max" }),
  step: fc.oneof(
    { maxDepth: 2 },
    ...simpleSteps,
    step("exit", { clauses: clauses("from", "from", "release", "delete"), options }),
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
    const ranges = step.clauses ? Object.values(step.clauses).flat() : [step.x ?? [], step.y ?? []].flat();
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
      const through = this.device.alloc("i32", n);
      queue.copy(through, this.view(x).subarray(0, n));
      const copied = queue.copy(this.view(y).subarray(0, n), through);
      through.free();
      return copied;
    });
  }

  /** Applies a step to the model, and returns the value of its promise. */
  predict({ type, x, y, clauses, options, value }, outcome = "ends well") {
    const { model } = this;
    const n = y && Math.min(x.end - x.start, y.end - y.start);
    if (type === "enter") model.enter(clauses, options, "enter");
    if (type === "exit") model.leave(model.lookUp(clauses, options), options, "enter", outcome);
    if (type === "update") model.update(clauses, options);
    if (type === "fill") model.write(x, Array(x.end - x.start).fill(value));
    if (type === "copy") model.write(y, model.read(x).slice(0, n));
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
    for (const step of steps) {
      if (step.type === "pause") await (step.byPromise ? this.outcomes.at(-2)?.promise : turn());
      else if (step.type === "data") await this.region(step);
      else if (step.type === "fault") await this.fault(step);
      else {
        const promise = this.call(step);
        const { refused, value } = attempt(() => this.predict(step));
        if (refused) await this.expectFailure(promise, "MAPPING");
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
      this.call({ ...doomed, queue: step.queue });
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

function attempt(action) {
  try {
    return { value: action() };
  } catch (error) {
    if (error.message !== "MAPPING") throw error;
    return { refused: true };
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
  const property = fc.asyncProperty(
    steps,
    delays,
    fc.boolean(),
    fc.boolean(),
    async (program, waits, extras, defers) => {
      let calls = 0;
      const delay = () => waits[calls++ % waits.length];
      const manifest = { numberTypes: ["f32"] };
      const { runtime, device, plugin } = await open(
        { mode, streams, extras, delay, manifest },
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
      expect(device.stats()).toMatchObject({ mappings: 0, liveBytes: 0 });
      await runtime.close();
      expect([plugin.violations, plugin.live]).toEqual([[], NOTHING_LIVE]);
    },
  );
  await fc.assert(property, { seed: Number(process.env.MODEL_SEED ?? 1), numRuns: RUNS, timeout: 5000 });
  expect(warn.mock.calls.flat().filter((line) => !line.includes("mixInF64 runs on"))).toEqual([]);
  warn.mockRestore();
});

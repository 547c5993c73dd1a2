import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { useVulkan } from "../../../packages/backend-webgpu/test/support/driver.ts";
import { offload, project } from "./offload.ts";

const { path, write } = project();
const TRACE = path("trace é.json");
const BYTES = 4 * 2 ** 15;

const SETTING = `
  import { createRuntime, kernel } from "offload-ts";
  const add = kernel({ x: "f32[]", y: "f32[]" }, ({ x, y }, { i }) => { y[i] += x[i]; }, { name: "add" });
  const device = (await createRuntime()).device();
  const [x, y] = [new Float32Array(${BYTES / 4}).fill(1), new Float32Array(${BYTES / 4})];
  const step = () => device.run(add, 64, { x, y });
`;
const THREE_STEPS = "for (let i = 0; i < 3; i++) await step();";

function profile(code, ...options) {
  const app = write("my app.mjs", SETTING + code);
  return offload(["profile", "--device", "nvptx-sim", "-o", TRACE, ...options, "--", process.execPath, app]);
}

const reportOf = (code, ...options) => JSON.parse(profile(code, "--json", ...options).stdout);
const savingsOf = (code) =>
  reportOf(code)
    .needless.map(({ param, direction, count }) => `${param} ${direction} ${count}`)
    .sort();
const traceEvents = () => JSON.parse(readFileSync(TRACE, "utf8")).traceEvents;

/** Perfetto drops a span that ends before it starts, or that overlaps another in its row. */
function expectSoundSpans() {
  const ends = new Map();
  for (const { pid, tid, ts, dur } of traceEvents().filter(({ ph }) => ph === "X")) {
    expect(dur).toBeGreaterThanOrEqual(0);
    expect(ts).toBeGreaterThanOrEqual(ends.get(`${pid} ${tid}`) ?? 0);
    ends.set(`${pid} ${tid}`, ts + dur);
  }
}

test("time and bytes by kernel and by copy are the trace's, from the device's clock", () => {
  const { status, stdout, stderr } = profile(`${THREE_STEPS} console.log(y[0]);`, "--json");
  expect([status, stderr]).toEqual([0, "3\n"]);
  const { kernels, copies, trace } = JSON.parse(stdout);
  const launches = traceEvents().filter(({ cat }) => cat === "launch");
  const milliseconds = expect.closeTo(launches.reduce((sum, { dur }) => sum + dur / 1000, 0));
  expect(trace).toBe(TRACE);
  expect(kernels).toEqual([
    { device: "nvptx-sim:0", name: "add", count: 3, milliseconds, bytes: 6 * BYTES, clock: "device" },
  ]);
  expect(copies.toSorted((a, b) => a.count - b.count)).toMatchObject([
    { name: "from", count: 3, bytes: 3 * BYTES, clock: "device" },
    { name: "to", count: 6, bytes: 6 * BYTES, clock: "device" },
  ]);
});

test("the report follows the program's output", () => {
  const { status, stdout } = profile(`${THREE_STEPS} console.log("mine");`, "--device", "cpu:wasm");
  expect(status).toBe(0);
  expect(stdout).toMatch(/^mine\n\nKernel +Device +Clock .*Bandwidth\nadd +cpu:wasm +host +3 .*B\/s\n/);
  expect(stdout).toMatch(/a data region would save\n.*\n +add +x +cpu:wasm +to the device +2 +262\.1 kB/);
  expect(stdout).toContain(`The trace is ${TRACE}`);
});

describe("copies that a data region would save", () => {
  test.each([
    ["in a loop, all but the first upload and the last download", THREE_STEPS, ["x to 2", "y from 2", "y to 2"]],
    ["inside a region, none", `await device.data({ to: [x], tofrom: [y] }, async () => { ${THREE_STEPS} });`, []],
    [
      "none of an array in which the host changes one element",
      "for (const at of [1, 9001, 30002]) { y[at]++; await step(); }",
      ["x to 2"],
    ],
  ])("%s", (_, code, savings) => {
    expect(savingsOf(code)).toEqual(savings);
  });
});

test("a child process has rows of its own, on one clock, and no span overlaps the next", () => {
  write("child.mjs", `${SETTING} for (let i = 0; i < 20; i++) step(); await device.finish();`);
  const spawn = `(await import("node:child_process")).execFileSync(process.execPath, [${JSON.stringify(path("child.mjs"))}]);`;
  expect(reportOf(`await step(); ${spawn} await step();`).kernels).toMatchObject([{ count: 22 }]);
  const events = traceEvents();
  const names = events.filter(({ name }) => name === "process_name").map(({ args }) => args.name);
  expect(names).toEqual(Array(2).fill(expect.stringMatching(/^nvptx-sim:0 in process \d+$/)));
  const spans = events.filter(({ ph }) => ph === "X").sort((a, b) => a.ts - b.ts);
  const order = spans.filter(({ cat }) => cat === "launch").map(({ pid }) => pid);
  expect(order).toEqual([order[0], ...Array(20).fill(3 - order[0]), order[0]]);
  expectSoundSpans();
});

describe.runIf(useVulkan())("on WebGPU", () => {
  test("two clocks take turns, and two queues compile at once", () => {
    const other = 'device.queue().run(kernel({ x: "f32[]" }, ({ x }, { i }) => x[i], { reduce: "+" }), 4, { x })';
    const code = `await Promise.all([step(), ${other}]); for (let i = 0; i < 20; i++) await step();`;
    const { kernels, copies } = reportOf(code, "--device", "webgpu");
    expect([...kernels, ...copies].map(({ clock }) => clock)).toEqual(["device", "device", "host", "host"]);
    expectSoundSpans();
  });
});

describe("the exit code is 1", () => {
  test.each([
    ["fails", "await step(); process.exit(3);", 3],
    ["is killed", 'await step(); setTimeout(() => process.kill(process.pid, "SIGKILL"), 300);', "SIGKILL"],
  ])("when the program %s, and what it did is still reported", (_, code, status) => {
    const outcome = profile(code, "--json");
    expect(outcome.status).toBe(1);
    expect(JSON.parse(outcome.stdout)).toMatchObject({ status, kernels: [{ name: "add", count: 1 }] });
  });

  test("when it launches nothing, and an earlier trace stays", () => {
    write("trace é.json", "earlier");
    expect(profile("")).toMatchObject({ status: 1, stdout: expect.stringContaining("no launch and no copy") });
    expect(readFileSync(TRACE, "utf8")).toBe("earlier");
  });

  test("when it cannot be started, and no file is left", () => {
    const { status, stderr } = offload(["profile", "-o", path("none.json"), "--", path("absent")]);
    expect([status, existsSync(path("none.json"))]).toEqual([1, false]);
    expect(stderr).toMatch(/could not be started.*offload profile -- node app\.js/);
  });

  test.each([path("absent/trace.json"), path("my app.mjs")])(
    "before it runs, when the trace cannot go to %s",
    (output) => {
      const outcome = profile('console.log("ran");', "-o", output);
      expect(outcome).toEqual({ status: 1, stdout: "", stderr: expect.stringContaining("Could not write") });
    },
  );
});

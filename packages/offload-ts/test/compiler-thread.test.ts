/** The compiler's thread runs only from the built packages, so each of these is a process of its own. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { ENTRY, PRELUDE, runNode, runProgram } from "./support.ts";

/** `jobs` has what was asked of the thread. `reads` counts the runs of the parser in this thread. */
const WATCHED = `
  import { Worker } from "node:worker_threads";
  import { deepStrictEqual as same } from "node:assert";
  import { helper } from ${JSON.stringify(ENTRY)};
  import { Parser } from ${JSON.stringify(new URL("../../compiler/node_modules/acorn/dist/acorn.mjs", import.meta.url))};
  const jobs = [];
  let [thread, onJob, reads] = [undefined, () => {}, 0];
  const [{ postMessage }, { parseExpressionAt }] = [Worker.prototype, Parser];
  Worker.prototype.postMessage = function (message, ...rest) {
    postMessage.call(this, message, ...rest);
    if (!message?.url) return;
    thread = this;
    jobs.push(message.name);
    onJob(message.name);
  };
  Parser.parseExpressionAt = function (...args) {
    reads++;
    return parseExpressionAt.apply(this, args);
  };
  const sines = (count) =>
    kernel({ x: "f32[]" }, Function("return ({ x }, { i }) => { let s = x[i];" + "s = Math.sin(s) + 1.5;".repeat(count) + "x[i] = s; }")());
  const runtime = await createRuntime();
  const device = runtime.device();
  const one = () => ({ x: new Float32Array(1) });
`;

const CLEAN = { status: 0, stdout: "", stderr: "" };
const run = (source, selector = "cpu:wasm") => runProgram(WATCHED + source, { env: { OFFLOAD_DEVICE: selector } });

test.each([
  ...(needs("cc") ? [["cpu:native", "lowerToC"]] : []),
  ["cpu:wasm", "lowerToWasm"],
  ["nvptx-sim", "emitPtxInPhases"],
  ...(needs("clang-19", "ld.lld-19") ? [["gcn-sim", "emitAmdInPhases"]] : []),
])("on %s the event loop turns while the thread does all of the compiling", async (selector, emitter) => {
  const source = `
    let turns = 0;
    const turnsAt = [];
    const timer = setInterval(() => turns++, 1);
    onJob = () => turnsAt.push(turns);
    const [made, args] = [sines(4), one()];
    await device.run(made, 1, args);
    clearInterval(timer);
    await device.run(made, 1, one());
    same([jobs, reads], [["read", "specialise", "${emitter}"], 0]);
    same([turnsAt[1] > turnsAt[0], turns > turnsAt[2], args.x[0].toFixed(3)], [true, true, "2.363"]);
  `;
  expect(await run(source, selector)).toEqual(CLEAN);
});

test("outer classes and their instances are read on the thread", async () => {
  const source = `
    class Base { static gain = 2; #own = 3; get size() { return this.#own * Base.gain } }
    class Scaled extends Base { of(n) { return n * new Base().size + this.shift } }
    const scaled = Object.assign(new Scaled(), { shift: 1 });
    const made = kernel({ x: "f32[]" }, ({ x }) => { x[0] = scaled.of(5) }, { uses: () => [scaled] });
    const results = [];
    helper(Scaled, () => [Base]);
    for (const change of [() => {}, () => (Base.gain = 4), () => (Scaled.prototype.of = (n) => -n)]) {
      change();
      const args = one();
      await device.run(made, 1, args);
      results.push(args.x[0]);
    }
    same([results, reads], [[31, 61, -5], 0]);
  `;
  expect(await run(source)).toEqual(CLEAN);
});

test("each launch has the outer values of its own call, though none has been compiled", async () => {
  const source = `
    const config = { gain: 1, table: Int32Array.of(1, 2), shape: { twice: false }, unread: [new Map(), Symbol(), 1n] };
    config.self = config;
    const { abs } = Math;
    const scale = helper((value) => abs(value) * config.self.gain, { abs, config });
    const body = ({ y }, { i }) => { y[i] = scale(config.table[i]) * (config.shape.twice ? 2 : 1); };
    const made = kernel({ y: "f32[]" }, body, { uses: () => [scale, config] });
    const changes = [() => {}, () => (config.gain = 3), () => (config.table[1] = -7), () => (config.gain = 0.5),
      () => (config.shape = { twice: true }), () => (config.unread = 0), () => (config.table = Int32Array.of(4, 5, 6))];
    for (const waits of [false, true]) {
      const pairs = [];
      for (const change of changes) {
        change();
        const pair = [new Float32Array(2), new Float32Array(2)];
        const launch = device.run(made, 2, { y: pair[0] });
        for (const i of [0, 1]) body({ y: pair[1] }, { i });
        pairs.push(pair);
        if (waits) await launch;
      }
      config.gain = 99;
      await device.finish();
      for (const [actual, expected] of pairs) same(actual, expected);
    }
    same(reads, 0);
  `;
  expect(await run(source)).toEqual(CLEAN);
});

test("outer values that no snapshot can hold are read at the call, and an unread getter never runs", async () => {
  const source = `
    const getters = { gain: 2, get unread() { process.exit(9); } };
    const large = { gain: 2, unread: Array.from({ length: 20_000 }, () => ({})) };
    for (const config of [getters, large]) {
      const args = one();
      const launch = device.run(kernel({ x: "f32[]" }, ({ x }) => { x[0] = config.gain; }, { uses: () => [config] }), 1, args);
      config.gain = 3;
      await launch;
      same(args.x[0], 2);
    }
    same([jobs, reads > 0], [["lowerToWasm", "lowerToWasm"], true]);
  `;
  expect(await run(source)).toEqual(CLEAN);
});

test("a long loop of launches that does not wait gets one build", async () => {
  const source = `
    const step = kernel({ x: "i32[]", t: "i32" }, ({ x, t }) => { x[0] = (Math.imul(x[0], 3) + t) | 0; });
    const x = new Int32Array(1);
    await device.run(step, 1, { x, t: 0 });
    let expected = 0;
    for (let t = 1; t < 2000; t++) {
      device.run(step, 1, { x, t });
      expected = (Math.imul(expected, 3) + t) | 0;
    }
    await device.finish();
    same([x[0], jobs.filter((name) => name === "lowerToWasm").length], [expected, 1]);
  `;
  expect(await run(source)).toEqual(CLEAN);
});

test("a thread that dies fails one launch, and the next gets another thread", async () => {
  const source = `
    for (const job of ["read", "lowerToWasm"]) {
      await device.run(sines(0), 1, one());
      onJob = (name) => name === job && thread.terminate();
      const { code, message } = await device.run(sines(1000), 1, one()).catch((error) => error);
      same([code, /thread ended/.test(message)], ["COMPILE", true]);
      onJob = () => {};
    }
    await device.run(sines(0), 1, one());
    same(reads, 0);
  `;
  expect(await run(source)).toEqual(CLEAN);
});

test("an abort does not wait for a compile", async () => {
  const source = `
    const controller = new AbortController();
    let isCompiled = false;
    onJob = (name) => {
      if (name !== "lowerToWasm") return;
      thread.once("message", () => (isCompiled = true));
      controller.abort("enough");
    };
    same(await device.run(sines(100), 1, one(), { signal: controller.signal }).catch((error) => error), "enough");
    same(isCompiled, false);
    await runtime.close();
  `;
  expect(await run(source)).toEqual(CLEAN);
});

test("the thread forgets a kernel that is collected", async () => {
  const source = `
    await (async () => device.run(sines(0), 1, one()))();
    await device.run(add, 1, { ...one(), by: 1 });
    while (!jobs.includes("forget")) await sleep(gc() ?? 10);
  `;
  expect(await run(source)).toEqual(CLEAN);
});

describe("where there is no thread", () => {
  const PROGRAM = `${PRELUDE}
    const x = Float32Array.of(1);
    console.log("started");
    createRuntime({ device: "nvptx-sim" }).then(async (runtime) => {
      await runtime.device().run(add, 1, { x, by: 2 });
      console.log(x[0]);
    });
  `;
  const DONE = { ...CLEAN, stdout: "started\n3" };

  test("the permission model needs none", async () => {
    const flag = process.allowedNodeEnvironmentFlags.has("--permission") ? "--permission" : "--experimental-permission";
    const flags = [flag, "--allow-fs-read=*", "--disable-warning=ExperimentalWarning", "--input-type=module"];
    expect(await runNode([...flags, "--eval", PROGRAM])).toEqual(DONE);
  });

  test("one that cannot load the compiler is done without", async () => {
    const source = `
      import threads from "node:worker_threads";
      import { syncBuiltinESMExports } from "node:module";
      threads.Worker = class extends threads.Worker {
        constructor(script, options) { super(script.replace("node.js", "missing.js"), options); }
      };
      syncBuiltinESMExports();
    `;
    expect(await runNode(["--input-type=module", "--eval", source + PROGRAM])).toEqual(DONE);
  });

  test.each(["esm", "cjs"])("a bundle as %s is not run again", async (format) => {
    const folder = mkdtempSync(join(tmpdir(), "offload-bundled-"));
    const outfile = join(folder, format === "esm" ? "node.mjs" : "node.cjs");
    const stdin = {
      contents: PROGRAM.replace(JSON.stringify(ENTRY), JSON.stringify(fileURLToPath(ENTRY))),
      resolveDir: folder,
    };
    const { warnings } = await build({
      stdin,
      outfile,
      format,
      bundle: true,
      platform: "node",
      external: ["koffi", "webgpu"],
    });
    const outcome = await runNode([outfile]);
    rmSync(folder, { recursive: true });
    expect([warnings, outcome]).toEqual([[], DONE]);
  });
});

test.concurrent.each(["cpu:wasm", "nvptx-sim"])(
  "%s passes the conformance suite through the thread",
  async (selector) => {
    const source = `
    const { runConformance } = await import(${JSON.stringify(new URL("../../conformance/dist/index.js", import.meta.url))});
    const { results } = await runConformance(runtime, device);
    same(results.filter(({ status }) => status === "failed"), []);
    same(jobs.filter((name) => name === "read").length > 200, true);
  `;
    const outcome = await runProgram(WATCHED + source, { env: { OFFLOAD_DEVICE: selector }, timeout: 110_000 });
    expect(outcome).toMatchObject({ status: 0 });
  },
);

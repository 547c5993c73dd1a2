import { execFile } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { needs } from "../../../../test-support/tools.ts";
import { isRunning } from "./processes.ts";

const SCENARIOS = fileURLToPath(new URL("scenarios.mjs", import.meta.url));
const NATIVE = { id: "cpu:native", last: 1, skipped: [] };
const folder = fs.mkdtempSync(join(tmpdir(), "offload café; "));
afterAll(() => fs.rmSync(folder, { recursive: true }));

async function run(scenario, variables = {}, script = SCENARIOS, node = process.execPath) {
  const env = { ...process.env, CC: "", OFFLOAD_CACHE_DIR: join(folder, "cache"), ...variables };
  const { stdout, stderr } = await promisify(execFile)(node, ["--expose-gc", script, scenario], {
    env,
    timeout: 100_000,
  });
  expect(stderr).toBe("");
  return stdout.trim();
}

const described = async (...args) => JSON.parse(await run("describe", ...args));

function script(name, text) {
  fs.writeFileSync(join(folder, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  return join(folder, name);
}

function onWasmBecause(reason) {
  return { id: "cpu:wasm", last: 1, skipped: [{ name: "cpu:native", reason: expect.stringMatching(reason) }] };
}

test.each([
  ["no compiler", () => ({ PATH: folder }), /no C compiler .* install gcc or clang/],
  ["a CC that names nothing", () => ({ CC: "no-such-cc -O1" }), /CC is "no-such-cc -O1", which is not a program/],
  ["a compiler that fails", () => ({ CC: script("broken", "echo no headers >&2; exit 1") }), /no headers.*install/],
])("with %s, kernels run on wasm and the device list says why", async (_, variables, reason) => {
  expect(await described(variables())).toEqual(onWasmBecause(reason));
});

test.runIf(needs("clang-19"))("clang takes the flags that gcc does", async () => {
  expect(await described({ CC: "clang-19" })).toEqual(NATIVE);
});

describe.runIf(needs("cc"))("cpu:native", () => {
  test("a minified bundle, far from any package, brings the addon's C along", async () => {
    const outfile = join(folder, "bundle.mjs");
    await build({ entryPoints: [SCENARIOS], bundle: true, minify: true, platform: "node", format: "esm", outfile });
    expect(await described({ NODE_PATH: "" }, outfile)).toEqual(NATIVE);
  });

  test("processes share a cold cache; a warm start runs no compiler; a damaged cache is rebuilt", async () => {
    const calls = join(folder, "calls");
    const variables = {
      CC: script("counting cc", `echo >> '${calls}'; exec cc "$@"`),
      OFFLOAD_CACHE_DIR: join(folder, "own"),
    };
    expect(await Promise.all([1, 2, 3].map(() => described(variables)))).toEqual([NATIVE, NATIVE, NATIVE]);
    fs.rmSync(calls);
    expect(await described(variables)).toEqual(NATIVE);
    expect(fs.existsSync(calls)).toBe(false);

    const entries = join(folder, "own", `kernels-${process.getuid()}`);
    for (const name of fs.readdirSync(entries)) if (!name.endsWith(".sum")) fs.truncateSync(join(entries, name), 5000);
    expect(await described(variables)).toEqual(NATIVE);
    expect(fs.readFileSync(calls, "utf8")).toBe("\n\n");
  });

  test("a compiler whose optimiser crashes is tried again with less of it", async () => {
    const CC = script("fragile", 'case "$*" in *-O1*) exec cc "$@";; esac; echo internal compiler error >&2; exit 4');
    expect(await described({ CC })).toEqual(NATIVE);
  });

  test("a cache that cannot be written is only slower", async () => {
    expect(await described({ OFFLOAD_CACHE_DIR: join(SCENARIOS, "cache") })).toEqual(NATIVE);
  });

  test("launches that nobody awaits run to their end, and then the process exits", async () => {
    expect(await run("pending")).toBe("100");
  });

  test("process.exit does not wait for a launch", async () => {
    expect(await run("exit")).toBe("running");
  });

  test.each(["exit", "SIGKILL", "terminate"])(
    "a compiler that hangs leaves nothing behind after %s",
    async (ending) => {
      const [TMPDIR, pids] = [fs.mkdtempSync(join(folder, "tmp")), join(folder, `pids-${ending}`)];
      const hang = `trap '' TERM; : > "$TMPDIR/junk"; sleep 100 & echo $$ $! > '${pids}'; wait`;
      fs.writeFileSync(join(folder, "hang"), hang);
      const CC = join(folder, "hanging");
      if (!fs.existsSync(CC)) script("hanging", `case "$*" in *-lm*) . '${folder}/hang';; esac; exec cc "$@"`);
      await run("compiling", { CC, TMPDIR, PIDS: pids, ENDING: ending }).catch(({ signal }) =>
        expect(signal).toBe(ending),
      );
      const started = fs.readFileSync(pids, "utf8").trim().split(" ");
      await vi.waitUntil(() => !started.some(isRunning) && fs.readdirSync(TMPDIR).length === 0, 10_000);
    },
  );

  test("workers run kernels beside one that never ends, and ending that one harms nobody", async () => {
    expect(await run("workers")).toBe("1,1,1,1,1");
  });

  // The addon calls into V8, so CI tries the other supported versions too.
  describe.each(["this Node", ...(process.env.CI ? ["node@22", "node@24"] : [])])("on %s", (version) => {
    let node = process.execPath;
    beforeAll(async () => {
      if (version === "this Node") return;
      node = (await promisify(execFile)("npx", ["-y", "-p", version, "node", "-p", "process.execPath"])).stdout.trim();
    });
    const on = (scenario) => run(scenario, {}, SCENARIOS, node);

    test("a worker can be ended at any point of its launches", async () => {
      expect(await on("terminated")).toBe("1");
    });

    test("both devices work under async hooks, and keep the AsyncLocalStorage's store", async () => {
      expect(await on("hooks")).toBe("cpu:native 1 kept, cpu:wasm 1 kept");
    });

    test("a buffer that is transferred mid-launch and collected is an error, and is freed afterwards", async () => {
      expect(await on("transfer")).toMatch(/^(ARGUMENT )+freed$/);
    });
  });
});

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { MAIN, offload } from "./offload.ts";

const IDLE = "./idle-plugin.js";
const NO_COMPILER = { PATH: "", CC: "", OFFLOAD_PLUGINS: "cpu" };

describe("the command line", () => {
  test("every command's --help ends with examples", () => {
    const commands = [...offload(["--help"]).stdout.matchAll(/^ {2}(?!help|offload)([a-z]+) /gm)].map(([, name]) => [
      name,
    ]);
    expect(commands.flat()).toEqual(["devices", "demo", "check", "profile", "compile", "inspect", "conformance"]);
    for (const command of [[], ...commands]) {
      const { status, stdout } = offload([...command, "--help"]);
      expect(status).toBe(0);
      expect(stdout).toMatch(new RegExp(`Examples:\n {2}offload ${command}`));
    }
  });

  test("--version", () => {
    expect(offload(["--version"])).toEqual({ status: 0, stdout: `${manifest.version}\n`, stderr: "" });
  });

  test.each([
    [[], "Usage: offload"],
    [["device"], "Did you mean devices?"],
    [["devices", "--jsn"], "Did you mean --json?"],
    [["demo", "--device"], "argument missing"],
    [["demo", "cpu"], "too many arguments"],
  ])("%j is a mistake of usage", (args, advice) => {
    expect(offload(args)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(advice) });
  });

  test("an error has its code, and a stack only under OFFLOAD_DEBUG", () => {
    const { status, stdout, stderr } = offload(["devices"], { OFFLOAD_POLICY: "always" });
    expect([status, stdout]).toEqual([1, ""]);
    expect(stderr).toMatch(/^offload: ARGUMENT: OFFLOAD_POLICY .*mandatory.*\n$/);
    expect(offload(["devices"], { OFFLOAD_POLICY: "always", OFFLOAD_DEBUG: "1" }).stderr).toMatch(/^\s+at /m);
  });

  test("it runs from one bundled file", async () => {
    const folder = mkdtempSync(join(tmpdir(), "offload-cli-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const outfile = join(folder, "offload.mjs");
    // An ES module has no `require`, which bundled CommonJS packages need for Node's own modules.
    const banner = { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' };
    await build({
      entryPoints: [MAIN],
      outfile,
      banner,
      bundle: true,
      minify: true,
      format: "esm",
      platform: "node",
      external: ["koffi", "webgpu"],
    });
    const { status, stdout, stderr } = offload(["demo", "--device", "cpu:wasm"], {}, outfile);
    expect([status, stderr]).toEqual([0, ""]);
    expect(stdout.match(/agrees/g)).toHaveLength(3);
  });
});

describe("devices", () => {
  const variables = { OFFLOAD_PLUGINS: `cpu,${IDLE},./absent.js` };

  test("lists each device's memory decision, and what was skipped", () => {
    const { status, stdout } = offload(["devices"], variables);
    expect(status).toBe(0);
    expect(stdout.match(/\[default\]/g)).toHaveLength(1);
    expect(stdout).toMatch(
      /^idle:0 {2}\(simulated\)\n.*gpu, none, f32\n.*256 threads.*16 KiB\n {2}memory {2}discrete: \w/m,
    );
    expect(stdout).toMatch(/Not available\n(.*\n)* {2}\.\/absent\.js: It could not be imported/);
  });

  test("--json", () => {
    const { devices, skipped } = JSON.parse(
      offload(["devices", "--json"], { ...variables, OFFLOAD_DEVICE: "idle" }).stdout,
    );
    expect(devices.filter((device: { default: boolean }) => device.default)).toMatchObject([
      { id: "idle:0", memory: { mode: "discrete", reason: expect.any(String) }, manifest: { numberTypes: ["f32"] } },
    ]);
    expect(skipped).toContainEqual({ name: "./absent.js", reason: expect.stringContaining("imported") });
  });

  test("explains a machine with no device, and does not fail", () => {
    const { status, stdout } = offload(["devices"], { OFFLOAD_PLUGINS: "./absent.js" });
    expect(status).toBe(0);
    expect(stdout.match(/There is no default device/g)).toHaveLength(1);
    expect(stdout.match(/could not be imported/g)).toHaveLength(1);
  });
});

describe("demo", () => {
  test("with no C compiler, runs on cpu:wasm and says why cpu:native is absent", () => {
    const { status, stdout, stderr } = offload(["demo"], NO_COMPILER);
    expect([status, stderr]).toEqual([0, ""]);
    expect(stdout).toMatch(/^cpu:wasm.*\n.*\n {2}Mandelbrot.* [\d.]+x +agrees\n.*agrees\n.*agrees\n/m);
    expect(stdout).toMatch(/Not available\n {2}cpu:native: .*compiler/);
  });

  test("claims no speed-up for a simulator", () => {
    const { status, stdout } = offload(["demo", "--device", "nvptx-sim"]);
    expect(status).toBe(0);
    expect(stdout.match(/ - +agrees/g)).toHaveLength(3);
  });

  test("fails when a device's answers are wrong", () => {
    const { status, stdout } = offload(["demo"], { OFFLOAD_PLUGINS: IDLE });
    expect(status).toBe(1);
    expect(stdout.match(/WRONG|FAILED/g)).toHaveLength(3);
  });

  test("fails, with the reasons, when there is no device", () => {
    const { status, stdout, stderr } = offload(["demo"], { OFFLOAD_PLUGINS: "./absent.js" });
    expect([status, stdout]).toEqual([1, ""]);
    expect(stderr).toMatch(/NO_DEVICE[\s\S]*absent\.js/);
  });
});

describe("conformance", () => {
  test("passes on a sound device", () => {
    const { status, stdout } = offload(["conformance", "--device", "cpu:wasm", "--filter", "aliasing:"]);
    expect(status).toBe(0);
    expect(stdout).toMatch(
      new RegExp(`^cpu:wasm[\\s\\S]*\n${stdout.match(/^ok /gm)?.length} passed, 0 failed, 0 skipped\n$`),
    );
  });

  test("counts a faulty plugin's failed and skipped cases apart, each with its reason", () => {
    const { status, stdout } = offload(["conformance", "--plugin", IDLE, "--filter", "arguments:", "--json"]);
    const report = JSON.parse(stdout);
    expect([status, report.device]).toEqual([1, "idle:0"]);
    for (const kind of ["failed", "skipped"]) {
      const results = report.results.filter((result: { status: string }) => result.status === kind);
      expect(report[kind]).toBeGreaterThan(0);
      expect(results).toEqual(Array(report[kind]).fill(expect.objectContaining({ reason: expect.any(String) })));
    }
  });

  test.each([
    [["--plugin", IDLE, "--filter", "PTX images:"], /^0 passed, 0 failed, [1-9]\d* skipped/m],
    [["--filter", "no such case"], /no case.*"no such case"/],
    [["--device", "abacus"], /NO_DEVICE.*abacus/],
    [["--plugin", "./absent.js"], /absent\.js.*could not be imported/],
  ])("is no success when nothing passed: %j", (args, message) => {
    const { status, stdout, stderr } = offload(["conformance", ...args], { OFFLOAD_DEVICE: "cpu" });
    expect(status).toBe(1);
    expect(stdout + stderr).toMatch(message);
  });
});

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { runConformance } from "../../conformance/src/index.ts";
import * as tiny from "../examples/tiny-plugin.js";
import { createRuntime } from "../src/index.ts";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

test("the guide's example has only the required symbols, in at most 150 lines", () => {
  const source = read("../examples/tiny-plugin.js");
  expect(read("../../../docs/plugins.md")).toContain(source);
  expect(source.split("\n").length).toBeLessThanOrEqual(150);
  const required = "abiVersion manifest scan start stop load unload alloc free copyIn copyOut launch";
  expect(Object.keys(tiny).sort()).toEqual(required.split(" ").sort());
});

test("it passes the conformance cases that apply to it", async () => {
  const runtime = await createRuntime({ plugins: [tiny], device: "tiny" });
  const { passed, results } = await runConformance(runtime, runtime.device());
  await runtime.close();
  expect(results.filter(({ status }) => status === "failed")).toEqual([]);
  expect(passed).toBeGreaterThan(200);
}, 300_000);

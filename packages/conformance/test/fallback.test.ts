import { createRuntime, kernel, OffloadError } from "offload-ts";
import { expect, onTestFinished, test, vi } from "vitest";
import { randomOf } from "../src/harness/philox.ts";
import { fold, HASH } from "../src/harness/plain.ts";
import { interpreterPlugin } from "../src/interpreter-plugin.ts";

test("a launch that falls back keeps its seed, and reduces its records in order", async () => {
  function load() {
    throw new OffloadError("UNSUPPORTED", "it runs nothing");
  }
  const runtime = await createRuntime({ plugins: [{ ...interpreterPlugin, load }, "cpu"] });
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => {
    warn.mockRestore();
    return runtime.close();
  });
  const contribution = (number) => ({ most: number, text: { hash: (number * 256) | 0, power: 31 } });
  const reduce = { most: "argmax", text: HASH };
  const drawing = kernel({}, () => contribution(Math.random()), { reduce, uses: () => [contribution] });
  const given = Array.from({ length: 999 }, (_, item) => contribution(randomOf(5, item, "f32")()));
  expect(await runtime.device("interpreter").run(drawing, given.length, {}, { seed: 5 })).toEqual(fold(reduce, given));
  expect(warn).toHaveBeenCalledWith(expect.stringContaining("runs on cpu"));
});

import { createRuntime, kernelFromImages } from "offload-ts";
import { afterAll, expect, test } from "vitest";
import * as source from "./bundles/kernels.js";
import { VERSION_1 } from "./support/stored.ts";
import { bundleOf } from "./support/through-bundle.ts";

const runtime = await createRuntime({ plugins: ["nvptx-sim", "cpu"], policy: "mandatory" });
afterAll(() => runtime.close());
const device = runtime.device("nvptx-sim");
const params = { factor: "f32", by: "i32", from: "f32[]", to: "f32[]" };
const shift = kernelFromImages({ entry: "shift", params, images: [VERSION_1] });

test("a loop kernel takes its own range, or a work item for each thread, under the caller's names", async () => {
  const args = { factor: 2, by: 0, from: new Float32Array(7).fill(1), to: new Float32Array(7) };
  await device.run(shift, 2, args);
  await device.run(shift, { teams: [2], threads: [3] }, args);
  expect([...args.to]).toEqual([4, 4, 2, 2, 2, 2, 0]);
  await expect(device.run(shift, { teams: [2], threads: [4] }, args)).rejects.toMatchObject({ code: "BOUNDS" });
});

test("a second entry, a team kernel, takes only the team that it was compiled for", async () => {
  const reverse = kernelFromImages({ entry: "reverse", params: { x: "i16[]" }, images: shift });
  const x = Int16Array.of(1, 2, 3, 4, 5, 6, 7, 8);
  await device.run(reverse, { teams: [1], threads: [8] }, { x });
  expect([...x]).toEqual([8, 7, 6, 5, 4, 3, 2, 1]);
  await device.run(reverse, { teams: [1] }, { x });
  expect(x[0]).toBe(1);
  await expect(device.run(reverse, { teams: [1], threads: [4] }, { x })).rejects.toThrow(/must be \[8, 1, 1\]/);
  await expect(device.run(reverse, { teams: [1], threads: [8], sharedBytes: 4 }, { x })).rejects.toThrow(/sharedBytes/);
});

test("each device finds its image among several bundles, and one that finds none lists them", async () => {
  const images = await Promise.all(
    ["wgsl", "sm_80", "wasm"].map((target) => bundleOf({ shift: source.shift }, [target])),
  );
  const args = { factor: 1, by: 0, from: Float32Array.of(1), to: Float32Array.of(0) };
  const all = kernelFromImages({ entry: "shift", params, images });
  for (const selector of ["nvptx-sim", "cpu:wasm"]) await runtime.device(selector).run(all, 1, args);
  expect(args.to[0]).toBe(2);
  const forGpus = kernelFromImages({ entry: "shift", params, images: images.slice(0, 2) });
  await expect(runtime.device("cpu").run(forGpus, 1, args)).rejects.toMatchObject({
    code: "IMAGE",
    message: expect.stringMatching(/has wgsl, ptx for sm_80.*needs the target wasm/),
  });
});

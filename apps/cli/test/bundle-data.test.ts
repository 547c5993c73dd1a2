import { runConformance } from "@offload-ts/conformance";
import { readBundle } from "@offload-ts/core/tools";
import { createRuntime, kernel, kernelFromImages, loadBundle, struct } from "offload-ts";
import { describe, expect, onTestFinished, test } from "vitest";
import { labelOfVariant } from "../src/backends.ts";
import { offload, project } from "./offload.ts";
import { bundleOf, throughBundles } from "./support/through-bundle.ts";

const Cell = struct({ count: "u32", mass: "f32" });
const total = kernel({ a: "f32[][]", cells: Cell.array, by: Cell }, ({ a, cells, by }, { i }) => {
  for (const value of a[i]) cells[i].mass += value * by.mass;
  cells[i].count += by.count;
});
const bundle = await bundleOf({ total }, ["wasm"]);

async function deviceFor(selector: string) {
  const runtime = await createRuntime({ plugins: [selector.split(":")[0]] });
  onTestFinished(() => runtime.close());
  return { runtime, device: runtime.device(selector) };
}

describe("shaped arrays and structs in a bundle", () => {
  test.each([
    ["cpu:wasm", "wasm", "shaped arrays: one kernel"],
    ["cpu:wasm", "wasm", "shaped arrays: each axis"],
    ["cpu:wasm", "wasm", "structs: fields"],
    ["cpu:wasm", "wasm", "structs: items that share"],
    ["nvptx-sim", "sm_80", "shaped arrays: each axis"],
    ["nvptx-sim", "sm_80", "structs: fields are read"],
  ])("%s passes, from %s, %s", async (selector, target, filter) => {
    const { runtime, device } = await deviceFor(selector);
    const { passed, results } = await runConformance(runtime, throughBundles(device, target), { filter });
    expect(results.filter(({ status }) => status === "failed")).toEqual([]);
    expect(passed).toBeGreaterThan(0);
  });

  test("rows and structs that overlap nothing take the quickest variant, and a transpose a general one", async () => {
    const { device } = await deviceFor("cpu:wasm");
    const labels = readBundle(bundle, "It")[0].variants.map(labelOfVariant);
    const loaded = loadBundle(bundle).total;
    const { specialise } = loaded[Symbol.for("offload-ts.kernel")];
    const variantFor = (rowStride: number, stride: number) => {
      const values = [6, 2, 3, rowStride, stride, 0, 4, 4, 2, 1, 1];
      const aliases = values.map((_, at) => (at === 7 ? 6 : at));
      return specialise({ rank: 1, range: [2, 1, 1], values, aliases, aligned: true });
    };
    const programs = readBundle(bundle, "It")[0].variants.map(({ images }) => images[0].data);
    const labelOf = (program) => labels[programs.findIndex((data) => Buffer.from(data).equals(program.images[0].data))];
    expect(labelOf(variantFor(3, 1))).toBe("distinct, aligned arrays, row by row");
    expect(labelOf(variantFor(1, 2))).toBe("any arrays");

    const params = { matrix: "f32[][]", out: Cell.array, scale: Cell };
    const renamed = kernelFromImages({ entry: "total", params, images: [bundle] });
    const [out, matrix] = [Cell.alloc(2), { data: Float32Array.of(1, 2, 3, 4, 5, 6), shape: [2, 3], stride: [1, 2] }];
    await device.run(renamed, 2, { matrix, out, scale: { count: 7, mass: 2 } });
    expect(out.get(1)).toEqual({ count: 7, mass: 24 });
    const flat = () => kernelFromImages({ entry: "total", params: { ...params, matrix: "f32[]" }, images: [bundle] });
    expect(flat).toThrow("takes (f32[][], { count: u32, mass: f32 }[], { count: u32, mass: f32 })");
  });

  const { write } = project();

  test("inspect shows the parameters as they were declared", () => {
    expect(offload(["inspect", write("total.offload", bundle)]).stdout).toContain(
      "total(a: f32[][], cells: { count: u32, mass: f32 }[], by: { count: u32, mass: f32 })",
    );
  });
});

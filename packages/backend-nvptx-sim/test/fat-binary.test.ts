import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { kernelFromImages } from "@offload-ts/core";
import { readImages } from "@offload-ts/core/tools";
import { afterAll, describe, expect, it } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { generator } from "./support/random.ts";
import { moduleOf, simulate } from "./support/simulate.ts";

const folder = mkdtempSync(join(tmpdir(), "offload-fatbin-"));
afterAll(() => rmSync(folder, { recursive: true }));

function nvcc(...flags) {
  writeFileSync(join(folder, "k.ptx"), moduleOf("st.u32 [own], tid + 5;"));
  execFileSync("nvcc", [...flags, "k.ptx", "-o", "k.out"], { cwd: folder });
  return readFileSync(join(folder, "k.out"));
}

const TARGETS = ["-fatbin", "-arch=compute_80", "-code=sm_80,sm_90,compute_80"];
const kernelOf = (image) => kernelFromImages({ entry: "main", params: { out: "u32[]" }, images: [image] });
const refusal = (words) => expect.objectContaining({ code: "IMAGE", message: expect.stringContaining(words) });

describe.runIf(needs("nvcc"))("a fat binary", () => {
  let plain: Buffer | undefined;
  const uncompressed = () => (plain ??= nvcc(...TARGETS, "--no-compress"));
  const unpack = async (file) => Promise.all(readImages(file, "it").map((image) => image.unpack()));
  const cubinsOf = async (file) => (await unpack(file)).filter(({ format }) => format === "cubin");

  it.each([
    ["Zstandard", "size"],
    ["LZ4", "speed"],
  ])("that is compressed with %s has the same images, runs, and is read or refused when damaged", async (_, mode) => {
    const file = nvcc(...TARGETS, "-Xfatbin=-compress-all", `--compress-mode=${mode}`);
    expect(file.length).toBeLessThan(uncompressed().length / 2);
    const labels = readImages(file, "it").map(({ format, target }) => `${format} ${target}`);
    expect(labels.sort()).toEqual(["cubin sm_80", "cubin sm_90", "ptx sm_80"]);
    expect(await cubinsOf(file)).toEqual(await cubinsOf(uncompressed()));

    const { device } = await simulate();
    const out = new Uint32Array(2);
    await device.run(kernelOf(file), { teams: [1], threads: [2] }, { out });
    expect([...out]).toEqual([5, 6]);

    const next = generator(8);
    for (let round = 0; round < 300; round++) {
      const damaged = Uint8Array.from(file).with(next() % (round % 2 === 0 ? 128 : file.length), next());
      if (!damaged.subarray(0, 4).every((byte, at) => byte === file[at])) continue;
      await unpack(damaged).catch((error) => expect(error.code).toBe("IMAGE"));
    }
  });

  it("labels an entry that runs on one architecture only", () => {
    const file = nvcc("-fatbin", "-arch=compute_90a", "-code=sm_90a");
    expect(readImages(file, "it")).toMatchObject([{ format: "cubin", target: "sm_90a" }]);
  });

  it("is refused if it is cut short, doubled, read as text, or too large", () => {
    const file = uncompressed();
    expect(() => kernelOf(file.subarray(0, -8))).toThrow(refusal("cut short"));
    expect(() => kernelOf(Buffer.concat([file, file]))).toThrow(refusal("one module at a time"));
    expect(() => kernelOf(file.toString())).toThrow(refusal("read as text"));
    const huge = Buffer.from(file);
    huge.writeUInt32LE(0x8000, 16 + 40);
    huge.writeUInt32LE(2 ** 31, 16 + 56);
    expect(() => kernelOf(huge)).toThrow(refusal("the most is"));
  });
});

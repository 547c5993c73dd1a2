import { beforeAll, describe, expect, it } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { HIP_CASES } from "./corpus/hip.ts";
import { OPENCL_CASES } from "./corpus/opencl.ts";
import { Gpu } from "./support/gpu.ts";
import { expectAgreement } from "./support/syntax.ts";
import { compile, PROCESSORS, source, TOOLS, widthOf } from "./support/toolchain.ts";

const LANGUAGES = { "kernels.cl": OPENCL_CASES, "kernels.hip": HIP_CASES };
const BY_DPP = "-mllvm -amdgpu-atomic-optimizer-strategy=DPP";

/** Every family optimised and five unoptimised, and each other level, width and code object version somewhere. */
const BUILDS = [
  ...PROCESSORS.map((processor) => `${processor} -O3`),
  ...["gfx906", "gfx90a", "gfx942", "gfx1030", "gfx1100"].map((processor) => `${processor} -O0`),
  `gfx906 -O1 -mcode-object-version=4 ${BY_DPP}`,
  "gfx90a -O2 -munsafe-fp-atomics -mllvm -amdgpu-kernarg-preload-count=8",
  `gfx1030 -O2 -mwavefrontsize64 ${BY_DPP}`,
  `gfx1100 -O1 -mwavefrontsize64 ${BY_DPP}`,
];

describe.runIf(needs(...TOOLS)).each(process.env.GCN_BUILDS?.split(",") ?? BUILDS)("%s", (build) => {
  const [target, ...flags] = build.split(" ");
  const width = widthOf(build);

  describe.each(Object.entries(LANGUAGES))("%s", (file, cases) => {
    let image: Uint8Array;
    let gpus: Gpu[];
    beforeAll(() => {
      image = compile(file, source(`corpus/${file}`), target, flags);
      gpus = [[], "all"].map((check) => new Gpu(target, { check }).load(image));
    });

    it("has a case for each kernel", () => {
      expect([...gpus[0].kernels.keys()].sort()).toEqual(Object.keys(cases).sort());
    });

    it("decodes as llvm-objdump does", () => {
      expectAgreement(image, target, width);
    });

    it.each(Object.keys(cases))("%s is right, and the checkers are silent", (name) => {
      for (const gpu of gpus) {
        gpu.findings.length = 0;
        cases[name]((...args) => gpu.run(name, ...args), { gpu, width });
        expect(gpu.findings.map(({ message }) => message)).toEqual([]);
      }
    });
  });
});

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { CELL_BYTES, inputsOf, OPERANDS, ROWS, randomProgram, read, sourceOf, tables } from "./arithmetic/programs.ts";
import { Gpu, line } from "./support/gpu.ts";
import { expectAgreement } from "./support/syntax.ts";
import { compile, inFolder, run, TOOLS, widthOf } from "./support/toolchain.ts";

/** For a longer run: `GCN_SEEDS=100-200` takes those random programs alone, and `GCN_BUILDS` lists other builds. */
const [firstSeed, lastSeed] = (process.env.GCN_SEEDS ?? "1-6").split("-").map(Number);
const BUILDS = process.env.GCN_BUILDS?.split(",") ?? [
  "gfx906 -O2",
  "gfx942 -O3",
  "gfx1030 -O2",
  "gfx1100 -O3",
  "gfx1201 -O2",
];
const EXACT = [
  "-ffp-contract=off",
  "-fwrapv",
  "-fno-strict-aliasing",
  "-fno-math-errno",
  "-w",
  "-Xclang",
  "-ffloat16-excess-precision=none",
];
/** Without it, clang 19 drops the masks from a 64-bit `(a & 0xffffff) * (b & 0xffffff) + c`. */
const KEEP_MASKS = ["-mllvm", "-amdgpu-codegenprepare-mul24=0"];

const programs = [
  ...(process.env.GCN_SEEDS ? [] : tables()),
  ...Array.from({ length: lastSeed - firstSeed + 1 }, (_, index) => randomProgram(firstSeed + index)),
].map((program) => ({ ...program, inputs: inputsOf(program.type), bytes: ROWS * program.results.length * CELL_BYTES }));

function runOnHost(text) {
  const input = Buffer.concat(programs.map(({ inputs }) => new Uint8Array(inputs.buffer)));
  const output = inFolder((cwd) => {
    writeFileSync(join(cwd, "host.c"), text);
    run("clang-19", ["-O0", ...EXACT, "host.c", "-o", "host", "-lm"], { cwd });
    return run(join(cwd, "host"), [], { input });
  });
  let at = output.byteOffset;
  return programs.map(({ bytes }) => {
    at += bytes;
    return new DataView(output.buffer, at - bytes, bytes);
  });
}

/** The first wrong row of each result. One NaN is as good as another. */
function mismatches({ results, inputs, type: inputType }, actual, expected) {
  return results.flatMap(({ label, type }, index) => {
    for (let row = 0; row < ROWS; row++) {
      for (let element = 0; element < type.length; element++) {
        const at = (row * results.length + index) * CELL_BYTES + element * type.bytes;
        const [got, wanted] = [read(actual, at, type), read(expected, at, type)];
        if (Object.is(got, wanted)) continue;
        const operands = [0, 1, 2].map((operand) =>
          read(inputs, (row * OPERANDS + operand) * CELL_BYTES + element * inputType.bytes, inputType),
        );
        return `${type.name}: ${label} on ${operands.join(", ")} gives ${got}, not ${wanted}`;
      }
    }
    return [];
  });
}

describe.runIf(needs(...TOOLS))("arithmetic gives what the same C gives on the host", () => {
  const text = sourceOf(programs);
  let expected: DataView[];
  beforeAll(() => {
    expected = runOnHost(text);
  });

  describe.each(BUILDS)("%s", (build) => {
    const [target, ...flags] = build.split(" ");
    let image: Uint8Array;
    let gpu: Gpu;
    beforeAll(() => {
      image = compile("arithmetic.c", text, target, [...flags, ...EXACT, ...KEEP_MASKS]);
      gpu = new Gpu(target).load(image);
    }, 600_000);

    it("decodes as llvm-objdump does", () => expectAgreement(image, target, widthOf(build)));

    it.each(programs.map((program, index) => [program.name, program.type.name, program, index]))(
      "%s of %s",
      (name, _, program, index) => {
        for (const [suffix, threads] of [
          ["by_thread", 64],
          ["by_team", 1],
        ]) {
          const out = new Uint8Array(program.bytes);
          gpu.run(`${name}_${suffix}`, line(ROWS, threads), new Uint8Array(program.inputs.buffer), out);
          const wrong = mismatches(program, new DataView(out.buffer), expected[index]);
          expect(wrong.length, `${suffix}\n${wrong.join("\n")}`).toBe(0);
        }
      },
    );
  });
});

/** The compiler decides what is contracted, so no later compiler may. */
import { execFileSync } from "node:child_process";
import { kernel } from "@offload-ts/compiler";
import { DEFINITION } from "@offload-ts/core/internal";
import { describe, expect, test } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { emitAmd } from "../src/amd/index.ts";
import { emitPtx } from "../src/ptx/index.ts";

describe.each(["f32", "f64"])("a plain product and plain sums of %s", (type) => {
  const made = kernel({ x: `${type}[]`, y: `${type}[]` }, ({ x, y }, { i }) => {
    const product = x[i] * y[i];
    y[i] = product + x[i] + 1.5 - 1.25;
    x[i] = product;
  });
  const facts = { rank: 1, range: [9, 1, 1], values: [9, 9], aliases: undefined, aligned: true };
  const { ir } = made[DEFINITION].specialise(facts);

  test("name their rounding in PTX, which forbids ptxas to fuse or regroup them", () => {
    const { text } = emitPtx(ir, { capability: 90, teamMemoryBytes: 0 });
    const opcodes = new Set(text.match(/\b(?:add|sub|mul|fma|mad)[.\w]*\.f\d\d/g));
    expect([...opcodes].sort()).toEqual(["add", "mul", "sub"].map((name) => `${name}.rn.${type}`));
  });

  test.runIf(needs("clang-19")).each(["gfx90a", "gfx1100"])("stay apart on %s", (processor) => {
    const { text, flags } = emitAmd(ir, { waveSize: processor === "gfx90a" ? 64 : 32 });
    const args = ["--target=amdgcn-amd-amdhsa", `-mcpu=${processor}`, "-nogpulib", ...flags, "-S", "-", "-o", "-"];
    const assembly = execFileSync("clang-19", args, { input: text, encoding: "utf8" });
    expect(assembly).toMatch(new RegExp(`mul_${type}`));
    expect(assembly).not.toMatch(/(?:fma|mad|mac)\w*_f(?:32|64)/);
    // Regrouped, the two constants would become 0.25.
    expect(assembly).toMatch(type === "f32" ? /0xbfa00000/ : /0xbff40000/);
  });
});

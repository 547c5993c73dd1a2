import { describe, expect, it } from "vitest";
import { loadProgram, MATRIX_PROGRAMS, productProgram } from "./support/matrices.ts";
import { failure, runPtx, simulate } from "./support/simulate.ts";

describe("matrix instructions", () => {
  it.each(MATRIX_PROGRAMS)("$name", async ({ text, input, expected }) => {
    const { device, findings } = await simulate({ check: "all" });
    expect(await runPtx(device, text, { threads: 32, out: input.slice() })).toEqual([...expected]);
    expect(findings).toEqual([]);
  });

  it("need the whole warp", async () => {
    const { device } = await simulate();
    const { text, input } = loadProgram(1, false, "@low");
    const { message } = await failure(runPtx(device, text, { threads: 32, out: input }));
    expect(message).toContain("only a part of a warp runs a load of matrices");
  });

  it("show the race checker the rows that they load", async () => {
    const { device, findings } = await simulate({ check: "all" });
    const { text, input } = loadProgram(4, false);
    await runPtx(device, text.replace("bar.sync 0;", ""), { threads: 32, out: input }).catch(() => {});
    expect(findings.map(({ kind }) => kind)).toContain("race");
  });

  it.each([
    ["m16n8k16", "m8n8k4"],
    ["col.f32.f16", "col.f16.f16"],
    ["f16.f16", "tf32.tf32"],
  ])("refuse other forms by name: %s as %s", async (from, to) => {
    const { device } = await simulate();
    const error = await failure(runPtx(device, productProgram("f16", 16).text.replace(from, to)));
    expect(error).toMatchObject({ code: "IMAGE", message: expect.stringContaining('does not support "mma.sync') });
  });
});

import { createRuntime, OffloadError } from "offload-ts";
import { afterEach, describe, expect, test, vi } from "vitest";
import { runConformance } from "../src/index.ts";
import { interpreterPlugin } from "../src/interpreter-plugin.ts";
import { deviceSubject } from "../src/random/compare.ts";
import { generate } from "../src/random/generate.ts";
import { describeProgram } from "../src/random/program.ts";
import { trySeed } from "../src/random/seed.ts";

afterEach(() => vi.restoreAllMocks());

/** The interpreter's device, with some of its symbols and facts changed. */
async function open(symbols = {}, facts = {}, options = {}) {
  const manifest = { ...interpreterPlugin.manifest, ...facts };
  const plugin = { ...interpreterPlugin, ...symbols, manifest };
  const runtime = await createRuntime({ plugins: [plugin, "cpu"], ...options });
  return [runtime, runtime.device("interpreter")];
}

test("runConformance refuses an unknown option", async () => {
  await expect(runConformance(...(await open()), { fitler: "x" })).rejects.toMatchObject({
    code: "ARGUMENT",
    message: expect.stringContaining('"fitler". Use filter or onResult'),
  });
});

/** A backend with one wrong instruction. */
function miscompiling(from, to) {
  const load = (device, { data }) => {
    const body = structuredClone(data.ir.body);
    const visit = (statements) => {
      for (const statement of statements) {
        if (statement.kind === "compute" && statement.op === from) statement.op = to;
        for (const inner of [statement.yes, statement.no, statement.body]) visit(inner ?? []);
      }
    };
    visit(body);
    return interpreterPlugin.load(device, { data: { ir: { ...data.ir, body } } });
  };
  return { load };
}

describe("the runner", () => {
  test("counts apart the cases whose capability is missing, and names it", async () => {
    const seen = [];
    const options = { filter: "atomicAdd on", onResult: (result) => seen.push(result) };
    const report = await runConformance(...(await open({}, { numberTypes: ["f32"] })), options);
    expect(report).toMatchObject({ passed: 1, failed: 0, skipped: 1, results: seen });
    expect(seen[1]).toMatchObject({ name: "atomicAdd on f64", status: "skipped", reason: "needs f64" });
  });

  test("fails a case that fell back to the CPU", async () => {
    vi.spyOn(console, "warn").mockImplementation(() => {});
    const load = () => {
      throw new OffloadError("UNSUPPORTED", "No atomics here.");
    };
    const { results } = await runConformance(...(await open({ load })), { filter: "atomicAdd on f32" });
    expect(results).toMatchObject([{ status: "failed", reason: expect.stringMatching(/fell back.*No atomics here/) }]);
  });

  test("fails a device that computes wrongly, and says where", async () => {
    const { results } = await runConformance(...(await open(miscompiling("xor", "or"))), {
      filter: "comparisons on i32",
    });
    expect(results).toMatchObject([{ status: "failed", reason: "put number 3 for a = 1, b = 1 gave i32 1, not 0" }]);
  });

  test("runs the cases that need no kernel on a device that compiles none", async () => {
    const { passed, failed, results } = await runConformance(...(await open({}, { imageFormats: ["other"] })));
    expect(failed).toBe(0);
    expect(passed).toBeGreaterThan(20);
    const last = results.findLast(({ status }) => status === "skipped");
    expect(last.reason).toBe("needs a device that compiles kernels");
  });

  test("asks nothing more of a device with WebGPU's limits than it has", async () => {
    const limits = { ...interpreterPlugin.manifest.limits, threadsPerTeam: 256, teamMemoryBytes: 16384 };
    const { passed, results } = await runConformance(
      ...(await open({}, { numberTypes: ["f32"], imageFormats: ["ir", "wgsl"], limits })),
    );
    expect(results.filter(({ status }) => status === "failed")).toEqual([]);
    expect(passed).toBeGreaterThan(190);
  });

  test('allocates no managed memory under memory: "copy"', async () => {
    const allocManaged = vi.fn();
    const memory = { ...interpreterPlugin.manifest.memory, managed: true };
    const report = await runConformance(...(await open({ allocManaged }, { memory }, { memory: "copy" })), {
      filter: "allocShared",
    });
    expect(report).toMatchObject({ passed: 2, failed: 0 });
    expect(allocManaged).not.toHaveBeenCalled();
  });
});

describe("the random comparison", () => {
  test("makes the same program from the same seed", () => {
    const [first, again, other] = [7, 7, 8].map((seed) => describeProgram(generate(seed).program));
    expect(again).toBe(first);
    expect(other).not.toBe(first);
  });

  test("expects every kind of fault of some programs, and none of most", () => {
    const faults = Array.from({ length: 300 }, (_, seed) => [...generate(seed).expectation.faults].join());
    expect([...new Set(faults)]).toEqual(expect.arrayContaining(["BOUNDS", "OVERFLOW", "THROWN"]));
    expect(faults.filter((codes) => codes === "").length).toBeGreaterThan(200);
  });

  test.each([
    ["le", "lt"],
    ["shr", "shl"],
  ])("finds a backend that computes %s as %s, and shrinks the program", async (from, to) => {
    const subject = deviceSubject(...(await open(miscompiling(from, to))));
    let [seed, report] = [0, undefined];
    while (!report && seed < 300) [{ report }] = await trySeed(++seed, [subject], 10);
    expect(report).toContain(`Seed ${seed} on interpreter`);
    expect(report.split("\n").length).toBeLessThan(describeProgram(generate(seed).program).split("\n").length);
  });
});

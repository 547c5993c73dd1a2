import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { createRuntime, kernel } from "offload-ts";
import { describe, expect, it } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { ALL_BENCHMARKS } from "../src/benchmarks/index.ts";
import { triad } from "../src/benchmarks/triad.ts";
import { twinName } from "../src/contestants/contestant.ts";
import { spreadOf } from "../src/measure.ts";
import { Peers } from "../src/peers.ts";
import { race } from "../src/race.ts";
import { JAVASCRIPT, Session } from "../src/session.ts";
import { formatRow } from "../src/table.ts";

const MAIN = fileURLToPath(new URL("../dist/main.js", import.meta.url));

const NAMES = ALL_BENCHMARKS.map(({ name }) => name);

const bench = (args, env = process.env) => promisify(execFile)(process.execPath, [MAIN, "--small", ...args], { env });

async function statuses(args, env?) {
  const { rows } = JSON.parse((await bench(["--json", ...args], env)).stdout);
  return rows.map(({ benchmark, contestant, status }) => `${benchmark} | ${contestant} | ${status}`);
}

it("gives the median between the quartiles", () => {
  expect(spreadOf([5, 1, 100, 2, 3])).toEqual({ low: 2, median: 3, high: 5, samples: 5 });
  expect(spreadOf([4, 1, 2, 3]).median).toBe(2.5);
});

it("fails a contestant that leaves an element unwritten, though an earlier one wrote it", async () => {
  const lazy = kernel(triad.params, ({ a, b, c, s }, { i }) => {
    if (i !== 77) a[i] = b[i] + s * c[i];
  });
  const runtime = await createRuntime({ device: "cpu:wasm" });
  const session = new Session({
    devices: [runtime.device()],
    peers: new Peers(undefined),
    wantedPeers: new Set([JAVASCRIPT]),
    small: true,
    odd: false,
    torchCompile: false,
    effort: { sampleMilliseconds: 0, samples: 1, totalMilliseconds: 0 },
    onRow() {},
  });
  await race({ ...triad, kernel: lazy }).run(session);
  await runtime.close();
  expect(session.rows.map(formatRow)).toEqual([
    expect.stringMatching(/^triad +JavaScript .* GB\/s$/),
    expect.stringMatching(/cpu:wasm +failed: Wrong result: 1 elements of a differ/),
  ]);
});

describe("the command", () => {
  it("runs every study on a simulated GPU", async () => {
    const rows = await statuses(["--device", "nvptx-sim", "--peer", "none"]);
    expect(rows.filter((row) => !row.endsWith("| ok"))).toEqual([]);
    expect(new Set(rows.map((row) => /^[\w-]+/.exec(row)[0]))).toEqual(
      new Set([
        ...NAMES,
        "sort",
        "scan",
        "compact",
        "top-k",
        "matmul",
        "fft",
        "fft-rows",
        "launch",
        "conjugate-gradients",
        "upload",
        "overlap",
      ]),
    );
  });

  it("reports a peer whose compiler is missing as absent", async () => {
    expect(
      await statuses(["--only", "dot", "--device", "cpu:wasm", "--peer", "js", "c", "cuda", "cupy"], { PATH: "" }),
    ).toEqual([
      "dot | JavaScript | ok",
      "dot | C with OpenMP | absent",
      "dot | cpu:wasm | ok",
      "dot | CUDA C++ | absent",
      "dot | CuPy | absent",
    ]);
  });

  it("gives the rows so far when it is stopped", async () => {
    const running = bench(["--json", "--device", "cpu:wasm", "--peer", "js"]);
    running.child.stderr.on("data", (text) => /^triad +cpu/m.test(text) && running.child.kill());
    const { code, stdout } = await running.catch((error) => error);
    const names = JSON.parse(stdout).rows.map(({ benchmark }) => benchmark);
    expect(code).toBe(1);
    expect(names).toContain("triad");
    expect(names).not.toContain("first result");
  });

  it("refuses an unknown benchmark or device, and names those that exist", async () => {
    await expect(bench(["--only", "triadd"])).rejects.toMatchObject({ stderr: expect.stringContaining("mandelbrot") });
    await expect(bench(["--device", "abacus:3"])).rejects.toMatchObject({ stderr: expect.stringContaining("abacus") });
  });

  it.runIf(needs("gcc"))("checks the C twins", async () => {
    const rows = await statuses([
      "--only",
      "limits",
      "kernels",
      "--device",
      "cpu:wasm",
      "--peer",
      "js",
      "c",
      "c-vector-math",
      "c-fast-math",
    ]);
    expect(rows.filter((row) => row.endsWith("| ok"))).toHaveLength(2 + 5 * NAMES.length);
  });
});

it.runIf(needs("gcc"))("keeps subnormal numbers after it loads the C twins built with -ffast-math", async () => {
  await new Peers(undefined).cFastMath();
  const [least] = Float64Array.of(Number.MIN_VALUE);
  expect(new BigUint64Array(Float64Array.of(2 * least).buffer)[0]).toBe(2n);
});

it.runIf(needs("nvcc"))("builds the CUDA twins", async () => {
  const { library } = await new Peers("sm_90").cuda();
  for (const name of [...ALL_BENCHMARKS.map(twinName), "launch", "graph_record"])
    expect(library.func(name, "void", [])).toBeDefined();
});

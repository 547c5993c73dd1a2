import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import cpu from "@offload-ts/backend-cpu";
import { DEFINITION } from "@offload-ts/core/internal";
import { afterAll, describe, expect, test, vi } from "vitest";
import { createRuntime, kernel } from "../src/index.ts";

const cacheDir = mkdtempSync(join(tmpdir(), "offload-schedules-"));
vi.stubEnv("OFFLOAD_CACHE_DIR", cacheDir);
afterAll(() => rmSync(cacheDir, { recursive: true }));

const PARAMS = { a: "f32[]", b: "f32[]", c: "f32[]", n: "i32", m: "i32" } as const;

function product({ a, b, c, n, m }, { i, j }) {
  let sum = 0;
  for (let r = 0; r < m; r++) sum += a[i * m + r] * b[r * n + j];
  c[i * n + j] += sum;
}

function transposition({ a, c, n }, { i, j }) {
  c[j * n + i] = a[i * n + j];
}

function dotProducts({ a, b, c, n, m }, { i, j }) {
  let sum = 0;
  for (let r = 0; r < m; r++) sum += a[j * m + r] * b[r];
  c[i * n + j] = sum;
}

function total({ a, b, n, m }, { i, j }) {
  let sum = 0;
  for (let r = 0; r < m; r++) sum += a[i * m + r] * b[r * n + j];
  return sum;
}

function argsOf(n, m) {
  const fractions = (length, seed) => Float32Array.from({ length }, (_, at) => Math.sin(at + seed));
  return { a: fractions(n * Math.max(n, m), 1), b: fractions(n * m, 2), c: fractions(n * n, 3), n, m };
}

function factsOf(n) {
  return { rank: 2, range: [n, n, 1], values: [n * n, n * n, n * n, n, n], aliases: undefined, aligned: true };
}

function offerOf(made, kind, n) {
  return made[DEFINITION].specialise(factsOf(n)).offer(kind, factsOf(n));
}

describe.each([
  ["nvptx-sim", "grid", 21, [product, transposition]],
  ["gcn-sim", "grid", 21, [product, transposition]],
  ["cpu:wasm", "lanes", 1100, [product, transposition, dotProducts]],
])("on %s", (selector, kind, m, bodies) => {
  test.each(bodies)("every alternative for a large %o gives the plain bits", async (body) => {
    const runtime = await createRuntime({ plugins: [selector.split(":")[0]], device: selector });
    const definition = kernel(PARAMS, body)[DEFINITION];
    const n = 19;
    const large = factsOf(2051);
    const results = new Map();
    for (let at = 0, count = 1; at < count; at++) {
      const specialise = (facts) => {
        const { proposed, plain, alternatives } = definition.specialise(facts).offer(kind, large);
        const all = [...new Set([plain, proposed, ...alternatives()])];
        count = all.length;
        results.set(all[at].name, args.c);
        return Object.create(all[at].program, { offer: { value: undefined }, ir: { value: all[at].program.ir } });
      };
      const forced = {
        name: body.name,
        [DEFINITION]: { ...definition, bind: undefined, background: undefined, specialise },
      };
      const args = argsOf(n, m);
      await runtime.device().run(forced, [n, n], args);
    }
    await runtime.close();
    expect(results.size).toBeGreaterThanOrEqual(4);
    expect(results.get("plain")).not.toEqual(argsOf(n, m).c);
    for (const [name, c] of results) expect(c, name).toEqual(results.get("plain"));
  });
});

test("sizes with different proposals share one program", () => {
  const made = kernel(PARAMS, product);
  const [small, large] = [256, 2048].map((n) => offerOf(made, "grid", n));
  expect(small.proposed.name).not.toBe(large.proposed.name);
  expect(small.plain.program).toBe(large.plain.program);
  expect(large.plain.program.ir.schedule).toBeUndefined();
});

test("a kernel whose bits depend on the order of its work items has one schedule", () => {
  const made = kernel(PARAMS, total, { reduce: "+" });
  expect(offerOf(made, "grid", 2048)).toMatchObject({ plain: undefined, alternatives: undefined });
  expect(offerOf(made, "lanes", 2048)).toBeUndefined();
  const scatter = kernel(PARAMS, ({ a, b, c, n, m }, { i, j, atomicAdd }) => {
    for (let r = 0; r < m; r++) atomicAdd(c, r, a[i * m + r] * b[r * n + j]);
  });
  expect(offerOf(scatter, "grid", 2048)).toMatchObject({ plain: undefined, alternatives: undefined });
  expect(offerOf(scatter, "lanes", 2048)).toBeUndefined();
});

test("an unchecked kernel and a small launch are not tuned", () => {
  const unchecked = kernel(PARAMS, product, { unchecked: true });
  expect([offerOf(unchecked, "grid", 2048).alternatives, offerOf(unchecked, "lanes", 2048)]).toEqual([
    undefined,
    undefined,
  ]);
  expect(offerOf(kernel(PARAMS, product), "lanes", 64)).toBeUndefined();
});

test("with the cache cold, a product that accumulates is added once by each launch, and not by prepare", async () => {
  const schedules = [];
  const load = (device, image) => {
    schedules.push(image.data.ir.schedule?.kind);
    return cpu.load(device, image);
  };
  // The CPU ignores a GPU's schedules, so it can take a GPU's path at a real size.
  const runtime = await createRuntime({ plugins: [{ ...cpu, schedules: "grid", load }], device: "cpu:wasm" });
  const [device, made, n, m] = [runtime.device(), kernel(PARAMS, product), 256, 16];
  const ones = (length) => new Float32Array(length).fill(1);
  const args = { a: ones(n * m), b: ones(n * m), c: ones(n * n), n, m };
  const values = () => [...new Set(args.c)];
  await device.run(made, [n, n], args);
  expect([values(), schedules]).toEqual([[17], [undefined]]);
  await device.run(made, [n, n], args);
  expect([values(), schedules]).toEqual([[33], [undefined, "blocks"]]);
  await device.prepare(made, [n, n], args);
  await device.run(made, [n, n], args);
  expect([values(), device.stats().launches]).toEqual([[49], 3]);
  await runtime.close();
});

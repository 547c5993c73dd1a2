/** The plugin's side of hostcalls, against AMD's own device libraries. */
import { readFileSync } from "node:fs";
import { createRuntime, kernelFromImages } from "@offload-ts/core";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { needs, needsFiles } from "../../../test-support/tools.ts";
import { createSimulator } from "../../backend-gcn-sim/src/index.ts";
import { DEVICE_LIBRARIES, WITH_LIBRARIES } from "../../backend-gcn-sim/test/support/toolchain.ts";
import { compile, machine, TOOLS } from "./support/machine.ts";

const SOURCE = readFileSync(new URL("support/services.hip", import.meta.url), "utf8");
const BUILDS = ["gfx90a -O2 -mcode-object-version=5", "gfx1030 -O1 -mcode-object-version=4"];
const line = (teams, threads) => ({ teams: [teams], threads: [threads] });

describe.runIf(needs(...TOOLS) && needsFiles(DEVICE_LIBRARIES)).each(process.env.GCN_BUILDS?.split(",") ?? BUILDS)(
  "%s",
  (build) => {
    const [target, ...flags] = build.split(" ");
    let entries;
    beforeAll(() => {
      const images = [compile("services.hip", SOURCE, target, [WITH_LIBRARIES, ...flags])];
      const greet = kernelFromImages({ entry: "greet", params: {}, images });
      const entry = (name, params) => kernelFromImages({ entry: name, params, images: greet });
      entries = {
        greet,
        formats: entry("formats", { count: "i32[]", x: "f32" }),
        check: entry("check", { x: "i32[]" }),
        allocate: entry("allocate", { blocks: "u64[]", bytes: "i32" }),
        release: entry("release", { blocks: "u64[]", bytes: "i32", seen: "i32[]" }),
      };
    });

    /** With every checker on, and any finding a failure. */
    async function start(facts = {}) {
      const [lines, findings] = [[], []];
      const simulator = createSimulator({
        machine: { version: 1, systems: [{ devices: [{ target, computeUnits: 1, ...facts }] }] },
        check: "all",
        onOutput: (text) => lines.push(text),
        onFinding: ({ kind, message }) => kind === "trap" || findings.push(message),
      });
      const runtime = await createRuntime({ plugins: [simulator] });
      onTestFinished(async () => {
        vi.unstubAllEnvs();
        await runtime.close();
        expect(findings).toEqual([]);
      });
      return { device: runtime.devices[0], lines };
    }

    /** What each thread finds in the block that it allocated in an earlier launch, or 0 if it got none. */
    async function roundTrip(device, threads, bytes) {
      const [blocks, seen] = [new BigUint64Array(threads), new Int32Array(threads)];
      await device.run(entries.allocate, line(1, threads), { blocks, bytes });
      await device.run(entries.release, line(1, threads), { blocks, bytes, seen });
      return [...seen];
    }

    test("more wavefronts print than the GPU holds, on two queues", async () => {
      const { device, lines } = await start();
      await Promise.all([
        device.run(entries.greet, line(40, 3), {}),
        device.queue().run(entries.greet, line(1, 70), {}),
      ]);
      const expected = [120, 70].flatMap((length) => Array.from({ length }, (_, item) => `item ${item}`));
      expect(lines.sort()).toEqual(expected.sort());
    });

    test("printf formats as C does, returns its count, and loses no last line", async () => {
      const [{ device, lines }, count] = [await start(), new Int32Array(1)];
      await device.run(entries.formats, line(1, 1), { count, x: 0.125 });
      const long = "a string that is longer than the seven words of one packet can hold";
      const first = ` 0.12|-7  |8 bytes!| 10000000000|z|%|${long}|café`;
      expect([lines, count[0]]).toEqual([[first, "no newline"], Buffer.byteLength(first) + 1]);
    });

    test("a failed assertion is in the error", async () => {
      const { device } = await machine([{ devices: [{ target }] }], { onOutput() {} });
      await device.run(entries.check, line(1, 1), { x: Int32Array.of(1) });
      await expect(device.run(entries.check, line(1, 1), { x: Int32Array.of(0) })).rejects.toMatchObject({
        code: "DEVICE_LOST",
        message: expect.stringContaining("assertion `*x > 0' failed"),
      });
      const simulated = (await start()).device.run(entries.check, line(1, 1), { x: Int32Array.of(0) });
      await expect(simulated).rejects.toThrow("assertion `*x > 0' failed");
    });

    test("blocks, small and large, last from one launch to the next", async () => {
      const { device } = await start();
      const expected = Array.from({ length: 70 }, (_, item) => 2 * (item + 1));
      for (const bytes of [24, 5000]) expect(await roundTrip(device, 70, bytes)).toEqual(expected);
    });

    test("a full heap gives null, until its blocks are freed", async () => {
      vi.stubEnv("OFFLOAD_HEAP_BYTES", "20000");
      const { device } = await start();
      for (let round = 0; round < 2; round++) expect(await roundTrip(device, 4, 8192)).toEqual([2, 4, 0, 0]);
      expect(await roundTrip(device, 2, 24)).toEqual([0, 0]);
    });

    test("a bad size of heap, a block freed twice and a link without atomics are named", async () => {
      vi.stubEnv("OFFLOAD_HEAP_BYTES", "1G");
      await expect(roundTrip((await start()).device, 1, 8192)).rejects.toThrow(/OFFLOAD_HEAP_BYTES is "1G"/);
      vi.unstubAllEnvs();
      const [{ device }, blocks] = [await start(), new BigUint64Array(1)];
      const free = kernelFromImages({ entry: "discard", params: { blocks: "u64[]" }, images: entries.greet });
      await device.run(entries.allocate, line(1, 1), { blocks, bytes: 8192 });
      await expect(device.run(free, line(1, 2), { blocks })).rejects.toThrow(/no live block from malloc/);
      const cut = await start({ hostAtomics: false });
      await expect(cut.device.run(entries.greet, line(1, 1), {})).rejects.toThrow(/link to the host has no atomics/);
    });

    test("the buffer and the heap are given back", async () => {
      const { runtime, device, named } = await machine([{ devices: [{ target }] }]);
      await device.run(entries.allocate, line(1, 2), { blocks: new BigUint64Array(2), bytes: 24 });
      await runtime.close();
      expect(named("hsa_amd_memory_pool_free")).toHaveLength(named("hsa_amd_memory_pool_allocate").length);
    });
  },
);

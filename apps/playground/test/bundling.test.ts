/** The built `offload-ts` in a user's page, through bundlers that are given no configuration. */
import { copyFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import * as esbuild from "esbuild";
import type { Browser } from "playwright-core";
import * as vite from "vite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { launchChromium, type Site, serve } from "./support/browser.ts";

const APP = join(import.meta.dirname, "first-example");
/** A little above the sizes in docs/browser.md, to catch a large dependency that slips in. */
const SIZE_BUDGET = 300_000;
/** For what a page fetches before it calls `createRuntime`. */
const FIRST_BUDGET = 70_000;
const NODE_ONLY = /^node:|browser-external|\(disabled\)|node_modules\/(koffi|webgpu|import-meta-resolve)\//;

/** Each gives the modules that went into the bundle or stayed outside it, and its warnings. */
const BUNDLERS = {
  async vite(outDir) {
    const warnings = [];
    const customLogger = { ...vite.createLogger("silent"), warn: (text) => warnings.push(text) };
    const { output } = await vite.build({
      root: APP,
      base: "./",
      configFile: false,
      customLogger,
      build: { outDir, emptyOutDir: true },
    });
    const chunks = output.filter(({ type }) => type === "chunk");
    return { modules: chunks.flatMap((chunk) => [...chunk.moduleIds, ...chunk.imports]), warnings };
  },
  async esbuild(outdir) {
    const flags = { bundle: true, minify: true, splitting: true, format: "esm" };
    const { metafile, warnings } = await esbuild.build({
      entryPoints: [join(APP, "main.js")],
      outdir,
      metafile: true,
      ...flags,
    });
    copyFileSync(join(APP, "index.html"), join(outdir, "index.html"));
    const inputs = Object.entries(metafile.inputs);
    return { modules: inputs.flatMap(([name, { imports }]) => [name, ...imports.map(({ path }) => path)]), warnings };
  },
};

const hasChromium = needs("chromium");
let browser: Browser;
beforeAll(async () => {
  if (hasChromium) browser = await launchChromium();
});
afterAll(() => browser?.close());

describe.each(Object.keys(BUNDLERS))("a page bundled by %s", (bundler) => {
  const folder = mkdtempSync(join(tmpdir(), "offload-page-"));
  let built: { modules: string[]; warnings: unknown[] };
  let site: Site;
  beforeAll(async () => {
    built = await BUNDLERS[bundler](folder);
    site = await serve(folder);
  });
  afterAll(() => {
    site?.close();
    rmSync(folder, { recursive: true });
  });

  /** Runs the example in a new page, and gives the text of each script that the page fetched for it. */
  async function visit(options, prepare = () => {}) {
    site.requested.clear();
    const page = await browser.newPage();
    await page.addInitScript(prepare);
    await page.goto(site.plain);
    const fetched = () =>
      [...site.requested]
        .filter((path) => path.endsWith(".js"))
        .map((path) => readFileSync(join(folder, path), "utf8"));
    const first = fetched();
    const result = await page.evaluate((given) => example(given), options);
    await page.close();
    return { ...result, first, scripts: fetched() };
  }

  /** Makes the software adapter pass for a GPU. */
  function disguiseAdapter() {
    const info = { vendor: "a vendor", architecture: "a gpu", isFallbackAdapter: false };
    Object.defineProperty(GPUAdapter.prototype, "info", { value: info });
  }

  function removeWebGpu() {
    delete Navigator.prototype.gpu;
  }

  test("has no Node module inside", () => {
    expect(built.warnings).toEqual([]);
    expect(built.modules.filter((name) => NODE_ONLY.test(name))).toEqual([]);
    expect(built.modules.some((name) => name.endsWith("backend-cpu/dist/index.js"))).toBe(true);
  });

  describe.runIf(hasChromium)("in Chromium", () => {
    test.each([
      ["webgpu:0", disguiseAdapter],
      ["cpu:wasm", removeWebGpu],
    ])("runs on %s by default, within the size budget", async (expected, prepare) => {
      const { device, y, first, scripts } = await visit(undefined, prepare);
      expect({ device, y }).toEqual({ device: expected, y: [12, 24, 36] });
      const [atFirst, bytes] = [first, scripts].map((texts) =>
        texts.reduce((sum, text) => sum + gzipSync(text, { level: 9 }).length, 0),
      );
      console.log(`${bundler}, on ${device}: ${atFirst / 1000} kB gzipped at first, and ${bytes / 1000} kB in all`);
      expect(atFirst).toBeLessThan(FIRST_BUDGET);
      expect(bytes).toBeLessThan(SIZE_BUDGET);
      const hasWasmEmitter = scripts.some((text) => text.includes("vectorBytes"));
      expect(hasWasmEmitter).toBe(device === "cpu:wasm");
    });

    test("fetches a simulator only when it is asked for", async () => {
      const isSimulator = (text) => text.includes("OFFLOAD_CHECK_LOG");
      const usual = await visit();
      const simulated = await visit({ device: "nvptx-sim" });
      expect(usual.scripts.some(isSimulator)).toBe(false);
      expect(simulated.scripts.some(isSimulator)).toBe(true);
      expect(simulated).toMatchObject({ device: "nvptx-sim:0", y: [12, 24, 36] });
    });

    test("says why a GPU's own driver is missing, and loads the AMD simulator", async () => {
      const { skipped } = await visit({ plugins: ["nvptx", "gcn-sim", "cpu"] });
      expect(skipped.map(({ name }) => name)).toEqual(["nvptx", "cpu:native"]);
      expect(skipped[0].reason).toContain("needs Node");
    });
  });
});

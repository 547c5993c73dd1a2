import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { launchChromium, type Site, serve } from "./support/browser.ts";

const PAGE_SCRIPT = `
  import { runConformance } from "@offload-ts/conformance";
  import { createRuntime } from "offload-ts";

  globalThis.conformance = async (selector) => {
    const runtime = await createRuntime();
    return runConformance(runtime, runtime.device(selector));
  };`;

describe.runIf(needs("chromium"))("the conformance suite in Chromium", () => {
  let folder: string;
  let browser: Browser;
  let site: Site;
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "offload-conformance-"));
    const stdin = { contents: PAGE_SCRIPT, resolveDir: import.meta.dirname };
    await build({ stdin, bundle: true, format: "esm", outfile: join(folder, "main.js") });
    writeFileSync(join(folder, "index.html"), '<meta charset="utf-8"><script type="module" src="main.js"></script>');
    [browser, site] = await Promise.all([launchChromium(), serve(folder)]);
  });
  afterAll(async () => {
    await browser?.close();
    site?.close();
    rmSync(folder, { recursive: true });
  });

  test.each([
    ["webgpu", "plain"],
    ["cpu:wasm", "plain"],
    ["cpu:wasm", "isolated"],
  ])("passes on %s, where the page is %s", { timeout: 400_000 }, async (selector, kind) => {
    const page = await browser.newPage();
    await page.goto(site[kind]);
    expect(await page.evaluate(() => crossOriginIsolated)).toBe(kind === "isolated");
    const { passed, skipped, results } = await page.evaluate((name) => conformance(name), selector);
    await page.close();
    console.log(`${selector}, ${kind}: ${passed} passed, ${skipped} skipped`);
    expect(results.filter(({ status }) => status === "failed")).toEqual([]);
    expect(passed).toBeGreaterThanOrEqual(200);
  });
});

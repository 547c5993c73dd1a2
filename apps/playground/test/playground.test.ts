/** Drives the built page. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { launchChromium, type Site, serve } from "./support/browser.ts";

const SIZE = 128;

/** `statement` is on line 9, in a helper that has a line in common with the kernel. */
const sketchWith = (statement) => `import { kernel } from "offload-ts";

interface Unused {
  name: string;
}

function blue(pixels, i, j) {
  const at = 4 * (i * ${SIZE} + j);
  ${statement}
  return i ^ j;
}

const pattern = kernel({ pixels: "u8c[]" }, ({ pixels }, { i, j }) => {
  const at = 4 * (i * ${SIZE} + j);
  pixels[at] = 3 * i;
  pixels[at + 1] = j / 2;
  pixels[at + 2] = blue(pixels, i, j);
}, { uses: () => [blue] });

export default async function draw(device, image: ImageData) {
  await device.run(pattern, [${SIZE}, ${SIZE}], { pixels: image.data });
}`;

const PATTERN = Uint8ClampedArray.from({ length: 4 * SIZE * SIZE }, (_, at) => {
  const [i, j] = [Math.floor(at / 4 / SIZE), Math.floor(at / 4) % SIZE];
  return [3 * i, j / 2, i ^ j, 255][at % 4];
});

describe.runIf(needs("chromium"))("the playground", () => {
  let browser: Browser;
  let site: Site;
  let page: Page;
  const pageErrors = [];

  async function open(address) {
    await page?.close();
    page = await browser.newPage();
    page.setDefaultTimeout(100_000);
    page.on("pageerror", (error) => pageErrors.push(error));
    await page.goto(address);
    await page.selectOption("#size", String(SIZE));
  }

  async function outcome() {
    await page.waitForSelector("#status:is([data-state=done], [data-state=failed])");
    const failure = page.getByRole("alert");
    return (await failure.isVisible()) ? failure.innerText() : "done";
  }

  async function start(source, device) {
    await page.getByRole("textbox", { name: "Source" }).focus();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.insertText(source);
    const choice = page.getByRole("radio", { name: device });
    // Choosing another device runs the sketch.
    await ((await choice.isChecked()) ? page.keyboard.press("ControlOrMeta+Enter") : choice.check());
  }

  async function run(source, device = "WebAssembly") {
    await start(source, device);
    return outcome();
  }

  function pixels() {
    return page.locator("#picture").evaluate((canvas) => {
      return canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    });
  }

  /** The text that the editor underlines, by line. */
  function marks() {
    return page.locator("#editor .cm-lintRange-error").evaluateAll((ranges) => {
      const lines = [...document.querySelectorAll("#editor .cm-line")];
      const found = {};
      for (const range of ranges) {
        const line = lines.indexOf(range.closest(".cm-line")) + 1;
        found[line] = (found[line] ?? "") + range.textContent;
      }
      return found;
    });
  }

  beforeAll(async () => {
    [browser, site] = await Promise.all([launchChromium(), serve(join(import.meta.dirname, "../dist"))]);
    await open(site.plain);
  });
  afterAll(async () => {
    await browser?.close();
    site?.close();
    expect(pageErrors).toEqual([]);
  });

  test.each([
    ["WebAssembly", /not cross-origin isolated/],
    ["WebGPU", /^(?!.*(WebAssembly|ran on))./],
    ["PTX simulator", /simulated/i],
  ])("draws the right pixels on %s", async (device, hardware) => {
    expect(await run(sketchWith(""), device)).toBe("done");
    expect(await page.innerText("#hardware")).toMatch(hardware);
    expect(Buffer.compare(Buffer.from(await pixels()), Buffer.from(PATTERN))).toBe(0);
    expect(await page.innerText("#plain-time")).toMatch(/\d\s?m?s$/);
    expect(await page.innerText("#ratio-detail")).toBe("the same picture");
  });

  test("lists the generated code", async () => {
    expect(await run(sketchWith(""))).toBe("done");
    for (const [tab, sign] of [
      ["WGSL", /@group\(0\)/],
      ["PTX", /\.target sm_/],
      ["C", /typedef|#include/],
    ]) {
      await page.getByRole("radio", { name: tab, exact: true }).check();
      await expect.poll(() => page.innerText("#listing")).toMatch(sign);
    }
    await page.getByRole("radio", { name: "Picture" }).check();
  });

  test.each([
    ["COMPILE", "WebAssembly", "pixels[at] = 1 + unknown;", "unknown"],
    ["COMPILE", "WebAssembly", "const typed: number = unknown;", "const typed: number = unknown;"],
    ["BOUNDS", "WebGPU", "pixels[at + 7] = 1;", "pixels"],
    ["SyntaxError", "WebAssembly", "const = 1;", "const = 1;"],
    ["SyntaxError", "WebAssembly", "let at;", "let at;"],
    ["RACE", "WebAssembly", "pixels[3] = j;", "pixels"],
    ["RACE", "PTX simulator", "pixels[4 * (pixels[at] & 1) + 3] = j;", "pixels[4 * (pixels[at] & 1) + 3] = j;"],
  ])("marks a %s error on %s at its line: %s", async (kind, device, statement, marked) => {
    expect(await run(sketchWith(statement), device)).toMatch(new RegExp(`^${kind}\\s+Line 9\\s`));
    expect(await marks()).toEqual({ 9: marked });
  });

  test("names a kernel after its line in the editor", async () => {
    expect(await run(sketchWith("return unknown;"))).toContain('Kernel "line 13": `unknown`');
  });

  test("keeps the user's text as text, and marks a line that throws", async () => {
    const markup = "<b id='made'>bold</b>";
    expect(await run(`console.log("${markup}");\n\nthrow new Error("${markup}");`)).toContain(markup);
    expect(await page.innerText("#log")).toContain(markup);
    expect(await page.locator("#made").count()).toBe(0);
    expect(Object.keys(await marks())).toEqual(["3"]);
  });

  test("keeps an endless kernel from WebGPU, where nothing could stop it", async () => {
    await start(sketchWith("while (pixels[3] > 0) pixels[at] ^= 1;"), "WebGPU");
    await page.locator("#status", { hasText: "Checking on the CPU" }).waitFor();
    await page.waitForTimeout(1500);
    expect(await page.innerText("#status")).toContain("Checking on the CPU");
    await page.getByRole("button", { name: "Stop" }).click();
    expect(await run(sketchWith(""), "WebGPU")).toBe("done");
  });

  test("stops an endless loop, keeps it over a reload without running it, and resets", async () => {
    await start('console.log("looping"); for (;;) {}', "WebAssembly");
    await page.locator("#log", { hasText: "looping" }).waitFor();
    await page.getByRole("button", { name: "Stop" }).click();
    expect(await page.innerText("#status")).toBe("Stopped");

    await page.reload();
    await page.locator("#status", { hasText: "Press Run" }).waitFor();
    expect(await page.innerText("#editor")).toContain("looping");
    await page.selectOption("#size", String(SIZE));
    await page.getByRole("button", { name: "Reset" }).click();
    expect(await outcome()).toBe("done");
  });

  test("draws every sample in an isolated page, as plain JavaScript does", async () => {
    await open(site.isolated);
    const names = await page.locator("#sample option").allTextContents();
    expect(names.length).toBeGreaterThanOrEqual(5);
    for (const name of names) {
      await page.selectOption("#sample", name);
      expect(await outcome(), name).toBe("done");
      expect(await page.innerText("#hardware")).not.toContain("isolated");
      expect(new Set(new Uint32Array((await pixels()).buffer)).size, name).toBeGreaterThan(100);
      // The others are chaotic, or have teams.
      if (["Ray marching", "Ripple tank"].includes(name)) {
        expect(await page.innerText("#ratio-detail"), name).toMatch(/^the same picture|^0\.\d+%/);
      }
    }
  });

  test("says why WebGPU cannot be chosen in a browser without it", async () => {
    const without = await launchChromium({ webgpu: false });
    onTestFinished(() => without.close());
    const bare = await without.newPage();
    await bare.goto(site.plain);
    const choice = bare.locator("label:has(:disabled)");
    expect(await choice.innerText({ timeout: 100_000 })).toBe("WebGPU");
    expect(await choice.getAttribute("title")).toMatch(/no adapter|no navigator\.gpu/);
    expect(await bare.getByRole("radio", { name: "WebAssembly" }).isChecked()).toBe(true);
  });

  test("shows the race that the team sample promises", async () => {
    const sample = readFileSync(join(import.meta.dirname, "../samples/voronoi.ts"), "utf8");
    expect(await run(sample.replace("barrier();", ""), "PTX simulator")).toMatch(/^(RACE|UNINITIALIZED)\s+Line \d+/);
  });
});

/** The manual's example of drawing from a `DeviceArray`, in a page that esbuild made into one file. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { launchChromium, serve } from "./support/browser.ts";

const MANUAL = readFileSync(join(import.meta.dirname, "../../../docs/webgpu.md"), "utf8");
const [, IMPORTS, EXAMPLE] = /^```js\n((?:import .*\n)+)([^`]*)^```/m.exec(MANUAL);

const SHADER = `
  @vertex fn corner(@location(0) position: vec2f) -> @builtin(position) vec4f { return vec4f(position, 0, 1); }
  @fragment fn colour() -> @location(0) vec4f { return vec4f(1, 0, 1, 1); }`;

/** The kernel makes a triangle that covers the picture, which is one pixel. */
const PAGE_SCRIPT = `${IMPORTS}
  import { kernel } from "offload-ts";

  const count = 3;
  const move = kernel({ positions: "f32[]" }, ({ positions }, { i }) => {
    positions[2 * i] = i === 1 ? 3 : -1;
    positions[2 * i + 1] = i === 2 ? 3 : -1;
  });

  globalThis.drawPixel = async () => {
    const gpuDevice = await (await navigator.gpu.requestAdapter()).requestDevice();
    const module = gpuDevice.createShaderModule({ code: ${JSON.stringify(SHADER)} });
    const format = "rgba8unorm";
    const buffers = [{ arrayStride: 8, attributes: [{ shaderLocation: 0, offset: 0, format: "float32x2" }] }];
    const stages = { vertex: { module, buffers }, fragment: { module, targets: [{ format }] } };
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
    const texture = gpuDevice.createTexture({ size: [1, 1], format, usage });
    const encoder = gpuDevice.createCommandEncoder();
    const colorAttachments = [{ view: texture.createView(), loadOp: "clear", storeOp: "store" }];
    const pass = encoder.beginRenderPass({ colorAttachments });
    pass.setPipeline(gpuDevice.createRenderPipeline({ layout: "auto", ...stages }));
    ${EXAMPLE}
    pass.draw(count);
    pass.end();
    const pixel = gpuDevice.createBuffer({ size: 4, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    encoder.copyTextureToBuffer({ texture }, { buffer: pixel }, [1, 1]);
    gpuDevice.queue.submit([encoder.finish()]);
    await pixel.mapAsync(GPUMapMode.READ);
    return [...new Uint8Array(pixel.getMappedRange())];
  };`;

test.runIf(needs("chromium"))("a page draws from a kernel's result on its own GPUDevice", async () => {
  const folder = mkdtempSync(join(tmpdir(), "offload-drawing-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const stdin = { contents: PAGE_SCRIPT, resolveDir: import.meta.dirname };
  const { warnings } = await build({ stdin, bundle: true, outfile: join(folder, "main.js") });
  expect(warnings).toEqual([]);
  writeFileSync(join(folder, "index.html"), '<meta charset="utf-8"><script src="main.js"></script>');
  const [browser, site] = await Promise.all([launchChromium(), serve(folder)]);
  onTestFinished(() => browser.close().then(site.close));
  const page = await browser.newPage();
  await page.goto(site.plain);
  expect(await page.evaluate(() => drawPixel())).toEqual([255, 0, 255, 255]);
});

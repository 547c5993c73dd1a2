import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { expect, test } from "vitest";

const PAGE = `
  import { open } from "./support/fake-plugin.ts";
  import { add, check, ints } from "./support/kernels.ts";
  export async function main() {
    const { runtime, device } = await open({ streams: true });
    const x = ints(1, 2);
    await device.run(add, 2, { x, by: 1 });
    const { code } = await device.run(check, 1, { bad: true }).catch((error) => error);
    await runtime.close();
    return [...x, code].join();
  }
`;

test("core bundles for a browser, and runs where there is no process", async () => {
  const stdin = { contents: PAGE, resolveDir: fileURLToPath(new URL(".", import.meta.url)) };
  const options = { bundle: true, platform: "browser", format: "iife", globalName: "page", write: false };
  const { outputFiles } = await build({ stdin, ...options, logLevel: "error" });
  const window = { AbortController, console, performance, clearTimeout() {}, setTimeout: () => 1 };
  expect(await runInNewContext(`${outputFiles[0].text}; page.main()`, window)).toBe("2,3,BOUNDS");
});

import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import forEsbuild from "@offload-ts/unplugin/esbuild";
import forVite from "@offload-ts/unplugin/vite";
import * as esbuild from "esbuild";
import * as vite from "vite";
import { afterAll, expect, test } from "vitest";

const root = fileURLToPath(new URL("plugin", import.meta.url));
const [main, field] = [join(root, "main.ts"), join(root, "field.ts")];

// Inside the package, so that built files find its dependencies.
const scratch = mkdtempSync(join(root, ".built-"));
afterAll(() => rmSync(scratch, { recursive: true }));

async function node(...args: string[]): Promise<string> {
  return (await promisify(execFile)(process.execPath, args, { cwd: root })).stdout;
}

const REGISTER = ["--import", "offload-ts/register"];

async function compiled(format: "esm" | "cjs", folder: string): Promise<string> {
  const extension = format === "esm" ? "mjs" : "cjs";
  for (const [name, file] of Object.entries({ main, field })) {
    const source = readFileSync(file, "utf8").replace("field.ts", `field.${extension}`);
    const options = { format, loader: "ts", sourcemap: "inline", sourcefile: file } as const;
    writeFileSync(join(folder, `${name}.${extension}`), (await esbuild.transform(source, options)).code);
  }
  return node(...REGISTER, join(folder, `main.${extension}`));
}

const SET_UPS: Record<string, (folder: string) => Promise<string>> = {
  async "esbuild, minified, with the packages' CommonJS builds"(folder) {
    const outfile = join(folder, "main.mjs");
    const options = { bundle: true, minify: true, format: "esm", target: "es2020", platform: "node" } as const;
    const external = ["offload-ts"];
    await esbuild.build({ ...options, entryPoints: [main], outfile, external, plugins: [forEsbuild({ root })] });
    const code = readFileSync(outfile, "utf8");
    expect(code.match(/no kernel names this/g)).toHaveLength(1);
    return node(outfile);
  },
  async "a Vite build"(folder) {
    const rolldownOptions = { input: main, external: ["offload-ts"], output: { entryFileNames: "main.mjs" } };
    const build = { outDir: folder, modulePreload: false, minify: false, sourcemap: true, rolldownOptions };
    await vite.build({ root, configFile: false, logLevel: "error", plugins: [forVite()], build });
    const code = readFileSync(join(folder, "main.mjs"), "utf8");
    // The rest of `vec3` is still dropped, and the map still leads to the source.
    expect(code).not.toContain("vec3(");
    const before = code.slice(0, code.indexOf("no kernel names this") - 1).split("\n");
    const map = new SourceMap(JSON.parse(readFileSync(join(folder, "main.mjs.map"), "utf8")));
    expect(map.findEntry(before.length - 1, before.at(-1)!.length)).toMatchObject({
      originalLine: 23,
      originalColumn: 9,
    });
    return node(join(folder, "main.mjs"));
  },
  "register, on compiled ES modules": (folder) => compiled("esm", folder),
  "register, on compiled CommonJS": (folder) => compiled("cjs", folder),
  "register, after tsx": () => node("--import", "tsx", ...REGISTER, main),
};

test.each(Object.keys(SET_UPS))("kernels need no lists, and errors name the user's files, with %s", async (name) => {
  const { errors, messages } = JSON.parse(await SET_UPS[name]!(mkdtempSync(join(scratch, "build-"))));
  expect(errors).toHaveLength(2);
  for (const error of errors) expect(error).toBeLessThan(1e-6);
  expect(messages[0]).toContain(
    [
      "at field.ts:29:34",
      "  28 |   const next = (at as number) + 1;",
      "  29 |   return (values[0] as number) + values[next]!;",
      "     |                                  ^",
    ].join("\n"),
  );
  expect(messages[1]).toContain("at main.ts:24:28");
  expect(messages[1]).toContain("  24 |     x[i] = (1 as number) + Date.now();\n     |                            ^");
});

test("our own kernel-language code is never read from what a user's tools make of it", async () => {
  const outfile = join(scratch, "math.mjs");
  const options = { bundle: true, format: "esm", platform: "node", plugins: [forEsbuild({ root })] } as const;
  await esbuild.build({ ...options, entryPoints: [join(root, "math.ts")], outfile });
  expect(await node(outfile)).toBe("true\n".repeat(2) + "1,2,3 1,3,6 2 6\n".repeat(2));
});

test("the manual's example runs, and fails as the manual shows", async () => {
  const page = readFileSync(new URL("../../../docs/build-plugin.md", import.meta.url), "utf8");
  const [, example, shown] = /^```js\n(.*?)^```\n\n```\n(.*?)^```/ms.exec(page)!;
  const launches = `const device = (await (await import("offload-ts")).createRuntime()).device("cpu:wasm");
    const y = new Float32Array(64);
    await device.run(terrain, 64, { y });
    console.log(y.every((value, i) => Math.abs(value - noise(i / 64, 0) * Math.hypot(1, 2, i)) < 1e-3));
    await device.run(terrain, 65, { y }).catch((error) => console.log(error.message));`;
  const file = join(scratch, "terrain.js");
  writeFileSync(file, example + launches);
  const output = await node(...REGISTER, file);
  expect(output).toMatch(/^true\n/);
  for (const part of shown!.split(/ …\n\n {2}in the body, at src/)) expect(output).toContain(part);
});

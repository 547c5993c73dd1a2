// In each project, the functions that return "yes" must get tags, and those that return "no" must not.
import { join } from "node:path";
import * as esbuild from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import forEsbuild from "../src/esbuild.ts";
import forRollup from "../src/rollup.ts";
import { projectOf, write } from "./support.ts";

const K = 'import { kernel } from "offload-ts";';
const library = (files: Record<string, string>, manifest = {}) =>
  Object.fromEntries(
    Object.entries({ "package.json": JSON.stringify(manifest), ...files }).map(([name, text]) => [
      `node_modules/lib/${name}`,
      text,
    ]),
  );
const usesLibrary = { "main.ts": `${K} import { f } from "lib"; kernel({}, () => f());` };

const PROJECTS: Record<string, Record<string, string>> = {
  "variables, objects, arrays and choices": {
    "main.ts": `${K}
      const table = { a: () => "yes", b: () => "no", list: [() => "no", () => "yes"], m() { return "yes"; } };
      const { list: [, second] } = table;
      let late; late = Math.random() ? () => "yes" : function () { return "yes"; };
      const stack = []; stack.push(() => "yes");
      const byName = new Map([["a", () => "yes"]]); const got = byName.get("a")!;
      const weights = Array.from({ length: 3 }, () => "no");
      const frozen = Object.freeze({ f: () => "yes" } as const);
      kernel({}, () => [table.a(), table.m(), second(), late(), stack[0](), got(), weights[0], frozen.f()]);`,
  },
  "imports, barrels and aliases": {
    "tsconfig.json": JSON.stringify({ compilerOptions: { paths: { "@/*": ["./src/*"] } } }),
    "src/gpu.ts": 'export { kernel as define } from "offload-ts";',
    "src/main.ts": `import { define } from "@/gpu"; import d, { a, ns } from "./barrel.js"; import * as all from "./one";
      define({}, () => [a(), ns.b(), all.c(), d()]);`,
    "src/barrel.ts": 'export * from "./one"; export * as ns from "./one"; export default function () { return "yes"; }',
    "src/one.ts": `export const a = () => "yes", b = () => "yes"; export function c() { return "yes"; }
      export const unused = () => "no";`,
  },
  "require and import()": {
    "a.cjs": 'const { kernel: k } = require("offload-ts"); k({}, () => "yes");',
    "b.js": 'const gpu = await import("offload-ts"); gpu.kernel({}, () => "yes");',
    "c.js": 'import("offload-ts").then(({ kernel }) => kernel({}, () => "yes"));',
    "d.js": 'import { kernel } from "lib"; kernel({}, () => "no"); const helper = (f) => f; helper(() => "no");',
  },
  "functions that are given to a maker of kernels": {
    "maker.tsx": `${K}
      export default function make(_: unknown, f) { return kernel({}, () => f()); }
      export const curried = (f) => ({ g = () => "yes" }) => kernel({}, () => [f(), g()]);
      export function Plot({ f }) { useMemo(() => kernel({}, () => f())); return <p />; }
      export class Sim { constructor(private readonly f) {} g = () => "yes"; h = () => "no";
        run() { return kernel({}, () => [this.f(), this.g()]); } }
      for (const body of [() => "yes"]) kernel({}, body);
      [() => "yes"].map((f) => kernel({}, () => f()));`,
    "main.tsx": `import build, { curried, Plot, Sim } from "./maker";
      build(() => "no", () => "yes"); curried(() => "yes")({ g: () => "yes" }); new Sim(() => "yes");
      <Plot f={() => "yes"} onClick={() => "no"} />;`,
  },
  "options and algorithms": {
    "main.ts": `${K} import { compact } from "offload-ts/algorithms";
      kernel({}, () => 0, { reduce: { identity: 0, combine: () => "yes" }, uses: { given: () => "yes" } });
      compact(device, out, input, () => "yes");`,
  },
  "a package's factory, in each of its builds": {
    "main.ts": `${K} import { create } from "lib"; const f = useMemo(() => create(() => "yes", () => "no"), []);
      kernel({}, () => f());`,
    ...library(
      {
        "esm.js": 'const h = () => "yes"; export function create(g, seed) { seed(); return () => [g(), h()]; }',
        "cjs.js": 'exports.create = create; function create() { return () => "yes"; } exports.other = () => "no";',
      },
      { exports: { import: "./esm.js", require: "./cjs.js" } },
    ),
  },
  "CommonJS from tsc": {
    ...usesLibrary,
    ...library({
      "index.js": `var __createBinding = function (o, m, k) {
          Object.defineProperty(o, k, { enumerable: true, get: function () { return m[k]; } }); };
        var __exportStar = function (m, exports) { for (var p in m) __createBinding(exports, m, p); };
        __exportStar(require("./inner"), exports);`,
      "inner.js": 'exports.f = () => (0, exports.g)(); exports.g = () => "yes"; exports.h = () => "no";',
    }),
  },
  "CommonJS from esbuild": {
    ...usesLibrary,
    ...library({
      "index.js": `var d = Object.defineProperty, e = (t, all) => { for (var n in all) d(t, n, { get: all[n] }); };
        var x = {}; e(x, { f: () => f, g: () => g }); module.exports = toCommonJS(x);
        function f() { return "yes"; } function g() { return "no"; }`,
    }),
  },
  UMD: {
    ...usesLibrary,
    ...library({
      "index.js": `!function (t, n) { typeof exports == "object" ? n(exports) : n(t.lib = {}); }(this, function (t) {
        t.f = function () { return "yes"; }, t.g = function () { return "no"; }; });`,
    }),
  },
  "a package that makes kernels": {
    "main.ts": 'import { map } from "lib"; map(() => "yes");',
    ...library(
      { "index.js": 'export * from "./map.js";', "map.js": `${K} export const map = (f) => kernel({}, () => f());` },
      { peerDependencies: { "offload-ts": "*" } },
    ),
  },
  "a single-file component": {
    "App.vue": `<template><p>{{ a < b }}</p></template>
      <script setup lang="ts" generic="T extends Array<number>">${K}
      function f(x: number) { return "yes"; } kernel({}, () => f(1)); const g = () => "no";</script>`,
  },
  "circles, and a file with a syntax error": {
    "main.ts": `${K} import { f } from "./a"; import "./bad"; let node = { f: () => "yes" }; node = node.next.next;
      kernel({}, () => [f(), node.f()]);`,
    "a.ts": 'export * from "./b";',
    "b.ts": 'export * from "./a"; export const f = () => "yes";',
    "bad.ts": `${K} kernel({}, () => {`,
  },
};

test.each(Object.keys(PROJECTS))("kernels are followed through %s", (name) => {
  const files = PROJECTS[name]!;
  const { root, project } = projectOf(files);
  // Last first, so that a file is transformed before the one that names its functions.
  for (const [file, text] of Object.entries(files).reverse()) {
    const code = project.transform(join(root, file), text)?.code ?? "";
    const tagged = [...code.matchAll(/value: \{"text":("(?:[^"\\]|\\.)*")/g)].map(([, each]) => JSON.parse(each!));
    const count = (word: string, within: string): number => within.split(`"${word}"`).length - 1;
    const counts = [count("yes", tagged.join()), count("no", tagged.join())];
    expect(counts, `${file}: ${tagged.join("\n")}`).toEqual([count("yes", text), 0]);
  }
});

test("a file is stale once a kernel elsewhere names more of it", () => {
  const files = {
    "main.ts": `${K} import { f } from "./lib"; kernel({}, () => 0);`,
    "lib.ts": "export const f = () => 1;",
  };
  const { root, project } = projectOf(files);
  const lib = join(root, "lib.ts");
  expect(project.transform(lib, files["lib.ts"])).toBeUndefined();
  write(root, { "main.ts": files["main.ts"].replace("=> 0", "=> f()") });
  project.refresh();
  expect(project.isStale(lib)).toBe(true);
  expect(project.transform(lib, files["lib.ts"])?.code).toContain("offload-ts.source");
  expect(project.isStale(lib)).toBe(false);
});

test("esbuild's rebuild tags a file that a kernel has begun to use", async () => {
  const main = `${K} import { f } from "./lib"; console.log(f, kernel({}, () => 0));`;
  const { root } = projectOf({ "main.ts": main, "lib.ts": "export const f = () => 1;" });
  const options = {
    absWorkingDir: root,
    entryPoints: ["main.ts"],
    bundle: true,
    write: false,
    external: ["offload-ts"],
  };
  const context = await esbuild.context({ ...options, plugins: [forEsbuild()] });
  onTestFinished(() => context.dispose());
  const tags = async () => (await context.rebuild()).outputFiles[0].text.match(/offload-ts\.source/g);
  expect(await tags()).toHaveLength(1);
  write(root, { "main.ts": main.replace("=> 0", "=> f()") });
  expect(await tags()).toHaveLength(2);
});

test("an unknown option is refused", () => {
  expect(() => forRollup({ include: [] } as object)).toThrow('no option "include"');
});

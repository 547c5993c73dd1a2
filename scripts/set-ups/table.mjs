// Each set-up, with what it must report. `errors` are the probes that fail without the plugin, each with its message.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const [NATIVE, WASM] = ["cpu:native", "cpu:wasm"];

const RELOAD_LIMIT_MS = 120_000;

/** A minifier may inline what the kernel names, and then nothing is missing. */
const RENAMED = /^right$|^COMPILE: .*a minifier has renamed it.*@offload-ts\/unplugin/;
const ES5 = /^COMPILE: .*Babel's preset-env.*target of ES2018.*@offload-ts\/unplugin/;
const REACT = /^COMPILE: .*React's compiler.*@offload-ts\/unplugin/;
const lists = (name) => new RegExp(`^COMPILE: .*\`${name}\` is not defined.*uses: \\(\\) => \\[${name}\\]`, "s");

const AS_WRITTEN = { unlisted: lists("area"), instance: lists("spring"), npm: lists("terrain") };
const MINIFIED = { namespace: RENAMED, unlisted: RENAMED, instance: RENAMED, npm: RENAMED };

function esbuild(project, ...flags) {
  project.run("node", "esbuild.js", ...flags);
  return project.printed("node", "dist/main.cjs");
}

function webpack(project, ...flags) {
  project.run("node", "webpack.cjs", ...flags);
  return project.page("index.html");
}

function viteBuild(project, page) {
  project.variables.PAGE = page;
  project.run("vite", "build");
  return project.page(`${page}.html`);
}

/** Edits a probe to call a function of the project and one of a package, neither of which a kernel has used so far. */
async function reportsAroundEdit(project, next) {
  const file = join(project.folder, "shared/probes.js");
  const text = readFileSync(file, "utf8");
  const reports = [await next()];
  if (!project.variables.PLUGIN) return reports;
  try {
    for (const call of ["shapes.diagonal(v)", "vec3.angle([v, 1, 0], [0, 2, v])"]) {
      const added = `const PROBES = {\n  edited${reports.length}: through((v) => ${call}),`;
      writeFileSync(file, text.replace("const PROBES = {", added));
      // A reload may first show the edit before the files that it has made stale.
      const end = Date.now() + RELOAD_LIMIT_MS;
      let report = await next();
      while (JSON.parse(report).outcomes[`edited${reports.length}`] !== "right") {
        if (Date.now() > end) throw new Error(`The call of ${call} did not take effect: ${report}`);
        report = await next();
      }
      reports.push(report);
    }
  } finally {
    writeFileSync(file, text);
  }
  return reports;
}

function viteDev(project, page) {
  return project.serving(["vite", "--host", "127.0.0.1", "--port"], (url) =>
    project.inChromium(`${url}/${page}.html`, (next) => reportsAroundEdit(project, next)),
  );
}

const NEXT_HOST = ["--hostname", "127.0.0.1", "--port"];

function nextBuild(project, ...flags) {
  rmSync(join(project.folder, ".next"), { recursive: true, force: true });
  const { stdout, stderr } = project.run("next", "build", ...flags);
  if (/warning/i.test(stdout + stderr)) throw new Error(stdout + stderr);
  return project.serving(["next", "start", ...NEXT_HOST], async (url) => [
    await (await fetch(`${url}/api`)).text(),
    await project.inChromium(url),
  ]);
}

function nextDev(project) {
  return project.serving(["next", "dev", ...NEXT_HOST], (url) =>
    reportsAroundEdit(project, async () => (await fetch(`${url}/api`)).text()),
  );
}

const register = (project) => (project.variables.PLUGIN ? ["--import", "offload-ts/register"] : []);

/** `run` gives a report, or several. `devices` has the device of each, or of all. */
export const SET_UPS = {
  esbuild: { project: "bundlers", run: esbuild, devices: [NATIVE], errors: AS_WRITTEN, quick: true },
  "esbuild-minified": {
    project: "bundlers",
    run: (project) => esbuild(project, "--minify"),
    devices: [NATIVE],
    errors: { ...MINIFIED, patterns: RENAMED, math: RENAMED, math64: RENAMED },
  },
  rollup: {
    project: "bundlers",
    run: (project) => project.run("rollup", "--config") && project.printed("node", "dist/print.js"),
    devices: [NATIVE],
    errors: AS_WRITTEN,
  },
  webpack: { project: "bundlers", run: webpack, devices: [WASM], errors: { ...AS_WRITTEN, loops: ES5 }, quick: true },
  "webpack-minified": {
    project: "bundlers",
    run: (project) => webpack(project, "--minify"),
    devices: [WASM],
    errors: { ...MINIFIED, loops: ES5, patterns: RENAMED },
  },
  "webpack-cached": {
    project: "bundlers",
    run: (project) => reportsAroundEdit(project, () => webpack(project, "--cache")),
    devices: [WASM],
    errors: { ...AS_WRITTEN, loops: ES5 },
  },
  "node-test": {
    project: "bundlers",
    run: (project) => project.written("node", ...register(project), "--test", "probes.test.js"),
    devices: [NATIVE],
    errors: AS_WRITTEN,
    quick: true,
  },
  vue: { project: "vite", run: (project) => viteBuild(project, "vue"), devices: [WASM], errors: MINIFIED },
  "vue-dev": { project: "vite", run: (project) => viteDev(project, "vue"), devices: [WASM], errors: AS_WRITTEN },
  react: {
    project: "vite",
    run: (project) => viteBuild(project, "react"),
    devices: [WASM],
    errors: { ...MINIFIED, component: REACT },
  },
  "react-dev": {
    project: "vite",
    run: (project) => viteDev(project, "react"),
    devices: [WASM],
    errors: { ...AS_WRITTEN, component: REACT },
  },
  "vite-ssr": {
    project: "vite",
    run: (project) => project.printed("node", "ssr.js"),
    devices: [NATIVE],
    errors: AS_WRITTEN,
  },
  vitest: {
    project: "vite",
    run: (project) => project.written("vitest", "run"),
    devices: [NATIVE],
    errors: AS_WRITTEN,
  },
  next: { project: "next", run: nextBuild, devices: [NATIVE, WASM], errors: MINIFIED },
  "next-webpack": {
    project: "next",
    run: (project) => nextBuild(project, "--webpack"),
    devices: [NATIVE, WASM],
    errors: MINIFIED,
  },
  "next-dev": { project: "next", run: nextDev, devices: [NATIVE], errors: AS_WRITTEN },
  jest: {
    project: "jest",
    run: (project) => project.written("jest"),
    devices: [NATIVE],
    errors: AS_WRITTEN,
    hasNoPlugin: true,
  },
  "jest-jsdom": {
    project: "jest",
    run: (project) => project.written("jest", "--env=jsdom"),
    devices: [NATIVE],
    errors: AS_WRITTEN,
    hasNoPlugin: true,
    quick: true,
  },
  bun: {
    project: "runners",
    run: (project) => project.printed("bun", "shared/print.js"),
    devices: [NATIVE],
    errors: AS_WRITTEN,
    hasNoPlugin: true,
  },
  deno: {
    project: "runners",
    run: (project) => project.printed("deno", "run", "--allow-all", "shared/print.js"),
    devices: [NATIVE],
    errors: AS_WRITTEN,
    hasNoPlugin: true,
  },
};

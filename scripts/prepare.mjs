// Makes an install from a git URL deliver something. npm runs this in its clone, and then packs the root package: so
// the built packages go into dist/node_modules, where they find one another, and the root depends on what they need.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import publishedForm from "./published-form.cjs";
import { PNPM, published, root } from "./workspace.mjs";

// The workspace's own install, by pnpm, runs this too, and has no use for it.
if (!process.env.npm_config_user_agent?.startsWith("pnpm")) {
  const [npx, ...pnpm] = PNPM;
  // npm passes its own flags down as variables, and some of them would make the inner install a dry run or a global one.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_(global|dry_run|omit|package)/i.test(name)),
  );
  const run = (...args) =>
    execFileSync(npx, [...pnpm, ...args], { cwd: root, env: { ...env, CI: "true" }, stdio: ["ignore", 2, 2] });
  run("install", "--frozen-lockfile");
  run("run", "build", ...published.map(({ manifest }) => `--filter=${manifest.name}`));

  const dist = join(root, "dist");
  rmSync(dist, { recursive: true, force: true });
  mkdirSync(dist);
  for (const { folder, manifest } of published) {
    const target = join(dist, "node_modules", manifest.name);
    for (const entry of manifest.files) cpSync(join(root, folder, entry), join(target, entry), { recursive: true });
    writeFileSync(join(target, "package.json"), JSON.stringify(publishedForm(manifest, target), null, 2));
  }

  for (const name of ["index", "algorithms", "webgpu", "register"])
    for (const extension of ["js", "d.ts"])
      writeFileSync(join(dist, `${name}.${extension}`), `export * from "./node_modules/offload-ts/dist/${name}.js";\n`);
  for (const name of ["index", "algorithms", "webgpu"])
    writeFileSync(
      join(dist, `${name}.cjs`),
      `module.exports = require("./node_modules/offload-ts/dist/${name}.cjs");\n`,
    );
  for (const extension of ["js", "d.ts"])
    writeFileSync(join(dist, `mpi.${extension}`), 'export * from "@offload-ts/mpi";\n');
  writeFileSync(
    join(dist, "offload.js"),
    '#!/usr/bin/env node\nimport "./node_modules/@offload-ts/cli/dist/main.js";\n',
    { mode: 0o755 },
  );
}

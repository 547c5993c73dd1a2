// The workspace's packages as a registry would serve them. Build first.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { PNPM, published, root } from "./workspace.mjs";

/** Under `npm run` or pnpm, their settings are in the environment, and would reach a project's own install. */
export const userEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(config_user_agent|package|lifecycle)/i.test(name)),
);

/** Packs every published package into a folder, and gives each one's tarball by its name. */
export function pack(folder) {
  const [npx, ...pnpm] = PNPM;
  const filters = published.map(({ manifest }) => `--filter=${manifest.name}`);
  execFileSync(npx, [...pnpm, ...filters, "pack", "--pack-destination", folder], { cwd: root, env: userEnvironment });
  const fileOf = ({ name, version }) => `${name.replace("@", "").replace("/", "-")}-${version}.tgz`;
  return new Map(published.map(({ manifest }) => [manifest.name, join(folder, fileOf(manifest))]));
}

/** The tarballs of these packages and of all that they need from the workspace, which no registry has yet. */
export function closure(tarballs, names) {
  const needed = new Set(names);
  for (const name of needed) {
    const { dependencies, peerDependencies } = published.find(({ manifest }) => manifest.name === name).manifest;
    for (const each of Object.keys({ ...dependencies, ...peerDependencies })) if (tarballs.has(each)) needed.add(each);
  }
  return [...needed].map((name) => tarballs.get(name));
}

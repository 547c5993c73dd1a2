// What the other scripts need to know of the workspace.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

export function manifestIn(folder) {
  return JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
}

export const packages = ["packages", "apps"]
  .flatMap((group) => readdirSync(join(root, group)).map((name) => `${group}/${name}`))
  .filter((folder) => existsSync(join(root, folder, "package.json")))
  .map((folder) => ({ folder, manifest: manifestIn(folder) }));

export const published = packages.filter(({ manifest }) => !manifest.private);

/** The command for the workspace's own pnpm, which needs only npm. */
export const PNPM = ["npx", "-y", manifestIn(".").packageManager];

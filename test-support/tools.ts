import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

function noneMissing(missing: readonly string[]): boolean {
  if (missing.length === 0) return true;
  const reason = `${missing.join(" and ")} not found`;
  if (process.env.CI) throw new Error(`CI must not skip this suite: ${reason}`);
  console.warn(`Skipped a suite: ${reason}`);
  return false;
}

/**
 * Whether these programs are on the PATH, for `describe.runIf(needs("cc"))`. A missing one is named on the console;
 * in CI, which installs them all, it is an error.
 */
export function needs(...programs: string[]): boolean {
  return noneMissing(programs.filter((program) => spawnSync(program, ["--version"]).error !== undefined));
}

/** The same for headers and libraries. */
export function needsFiles(...paths: string[]): boolean {
  return noneMissing(paths.filter((path) => !existsSync(path)));
}

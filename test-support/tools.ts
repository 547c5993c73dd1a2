import { spawnSync } from "node:child_process";

/**
 * Whether these programs are on the PATH, for `describe.runIf(needs("cc"))`. A missing one is named on the console;
 * in CI, which installs them all, it is an error.
 */
export function needs(...programs: string[]): boolean {
  const missing = programs.filter((program) => spawnSync(program, ["--version"]).error !== undefined);
  if (missing.length === 0) return true;
  const reason = `${missing.join(" and ")} not found on the PATH`;
  if (process.env.CI) throw new Error(`CI must not skip this suite: ${reason}`);
  console.warn(`Skipped a suite: ${reason}`);
  return false;
}

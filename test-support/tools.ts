import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { noteMissingTool } from "./skips.ts";

function noneMissing(missing: readonly string[]): boolean {
  if (missing.length > 0) noteMissingTool(`${missing.join(" and ")} not found`);
  return missing.length === 0;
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

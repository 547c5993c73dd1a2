import { appendFileSync } from "node:fs";
import { basename } from "node:path";

/** Says why tests are skipped: on the console, and in the list that `npm test` prints at its end. */
export function noteSkip(reason: string): void {
  console.warn(`Skipped a suite: ${reason}`);
  const list = process.env.SKIP_LIST;
  if (list) appendFileSync(list, `${basename(process.cwd())}: ${reason}\n`);
}

/** The same for a missing tool. `.ci/run` installs them all, so there it is an error. */
export function noteMissingTool(reason: string): void {
  if (process.env.REQUIRE_TOOLS) throw new Error(`CI must not skip this suite: ${reason}`);
  noteSkip(reason);
}

import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const MAIN = fileURLToPath(new URL("../dist/main.js", import.meta.url));

/** Runs the built command in the tests' folder, with none of the caller's own `OFFLOAD_` variables. */
export function offload(args: string[], variables: Record<string, string> = {}, main = MAIN) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("OFFLOAD_"));
  const { status, stdout, stderr } = spawnSync(process.execPath, [main, ...args], {
    cwd: fileURLToPath(new URL(".", import.meta.url)),
    env: { ...Object.fromEntries(inherited), ...variables },
    encoding: "utf8",
    timeout: 100_000,
  });
  return { status, stdout, stderr };
}

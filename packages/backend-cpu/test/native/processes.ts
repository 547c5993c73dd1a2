import { spawnSync } from "node:child_process";

/** A process that has ended may wait a while as a zombie. */
export function isRunning(pid: string): boolean {
  const { stdout, error } = spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" });
  if (error) throw error;
  return /^\s*[^Z\s]/.test(stdout);
}

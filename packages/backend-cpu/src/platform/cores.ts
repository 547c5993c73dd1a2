/** How many cores the process may keep busy. For Node only. */
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { posix } from "node:path";

/** A file's text; empty if it cannot be read. */
type Read = (path: string) => string;

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    // Only Linux has these files, and it has each only for some cgroups.
    return "";
  }
}

/** One cgroup's quota, in cores. No limit is spelt "max" in version 2, and -1 in version 1. */
function quotaIn(folder: string, version: 1 | 2, read: Read): number {
  const [quota, period] =
    version === 2
      ? read(`${folder}/cpu.max`).split(" ")
      : [read(`${folder}/cpu.cfs_quota_us`), read(`${folder}/cpu.cfs_period_us`)];
  const cores = Number(quota) / Number(period);
  return cores > 0 ? cores : Number.POSITIVE_INFINITY;
}

/** The lowest CPU quota of the process's cgroups and their ancestors, in cores. cgroups(7) and proc(5) have the formats. */
export function cpuQuota(read: Read = readOrEmpty): number {
  const memberships = [...read("/proc/self/cgroup").matchAll(/^\d+:([^:]*):(.*)$/gm)];
  const mounts = read("/proc/self/mountinfo").matchAll(/^\S+ \S+ \S+ (\S+) (\S+) .* - (cgroup2?) \S+ (\S+)$/gm);
  const unescaped = (path: string): string =>
    path.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
  let lowest = Number.POSITIVE_INFINITY;
  for (const [, root, mountPoint, type, options] of mounts) {
    const version = type === "cgroup2" ? 2 : 1;
    // Version 2 has one hierarchy, which lists no controllers.
    const controller = version === 2 ? "" : "cpu";
    if (version === 1 && !options!.split(",").includes(controller)) continue;
    const path = memberships.find(([, controllers]) => controllers!.split(",").includes(controller))?.[2];
    if (path === undefined) continue;
    const below = posix.relative(unescaped(root!), path).split("/");
    if (below[0] === "..") continue;
    for (let depth = 0; depth <= below.length; depth++) {
      lowest = Math.min(lowest, quotaIn(posix.join(unescaped(mountPoint!), ...below.slice(0, depth)), version, read));
    }
  }
  return lowest;
}

/** A fraction of a core is left unused: past its quota the whole process is throttled, event loop included. */
export function usableCores(): number {
  return Math.max(1, Math.min(availableParallelism(), Math.floor(cpuQuota())));
}

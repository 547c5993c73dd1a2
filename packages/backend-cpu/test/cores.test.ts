import { expect, test } from "vitest";
import { cpuQuota } from "../src/platform/cores.ts";

const v2 = (root = "/", at = "/sys/fs/cgroup") =>
  `30 24 0:26 ${root} ${at} rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n`;
const v1 = (root, names) => `37 36 0:33 ${root} /sys/fs/cgroup/${names} rw,relatime - cgroup cgroup rw,${names}\n`;
const cfs = (folder, quota) => ({
  [`${folder}/cpu.cfs_quota_us`]: `${quota}\n`,
  [`${folder}/cpu.cfs_period_us`]: "100000\n",
});

test.each([
  ["no cgroups", "", "", {}, Infinity],
  ["version 2, in a namespace", "0::/\n", v2(), { "/sys/fs/cgroup/cpu.max": "150000 100000\n" }, 1.5],
  ["version 2, with no limit", "0::/\n", v2(), { "/sys/fs/cgroup/cpu.max": "max 100000\n" }, Infinity],
  [
    "version 2, limited by an ancestor",
    "0::/pods/a:b/app\n",
    v2(),
    { "/sys/fs/cgroup/pods/a:b/cpu.max": "200000 100000\n", "/sys/fs/cgroup/pods/a:b/app/cpu.max": "800000 100000\n" },
    2,
  ],
  ["a mount point with a space", "0::/\n", v2("/", "/my\\040groups"), { "/my groups/cpu.max": "50000 100000\n" }, 0.5],
  ["a mount of another cgroup", "0::/mine\n", v2("/other"), { "/sys/fs/cgroup/cpu.max": "50000 100000\n" }, Infinity],
  [
    "version 1, in Docker",
    "5:cpuset:/docker/1f\n4:cpu,cpuacct:/docker/1f\n",
    v1("/docker/1f", "cpuset") + v1("/docker/1f", "cpu,cpuacct"),
    cfs("/sys/fs/cgroup/cpu,cpuacct", 300_000),
    3,
  ],
  [
    "version 1 beside version 2, on a host",
    "1:cpu:/jobs/7\n0::/\n",
    v1("/", "cpu") + v2("/", "/sys/fs/cgroup/unified"),
    { ...cfs("/sys/fs/cgroup/cpu", -1), ...cfs("/sys/fs/cgroup/cpu/jobs/7", 400_000) },
    4,
  ],
])("the CPU quota with %s", (_, cgroup, mountinfo, limits, cores) => {
  const files = { "/proc/self/cgroup": cgroup, "/proc/self/mountinfo": mountinfo, ...limits };
  expect(cpuQuota((path) => files[path] ?? "")).toBe(cores);
});

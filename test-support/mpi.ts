import { spawnSync } from "node:child_process";

/** Both launchers, held to this machine's loopback and shared memory. */
export const LAUNCHERS = {
  "mpirun.mpich": ["-launcher", "fork", "-hosts", "127.0.0.1", "-genv", "UCX_TLS", "self,sm"],
  "mpirun.openmpi": [
    ...["--oversubscribe", "--bind-to", "none", "--mca", "pml", "ob1", "--mca", "btl", "self,vader"],
    ...["--mca", "oob_tcp_if_include", "lo", ...(process.getuid?.() === 0 ? ["--allow-run-as-root"] : [])],
  ],
};

export function mpirun(launcher: string, ranks: number, args: string[], env = {}) {
  const command = [...LAUNCHERS[launcher], "-n", `${ranks}`, process.execPath, ...args];
  return spawnSync(launcher, command, { env: { ...process.env, ...env }, encoding: "utf8", timeout: 100_000 });
}

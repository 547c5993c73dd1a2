/** What the environment tells of the program that started this rank. */

const LIBRARIES = {
  linux: { mpich: ["libmpich.so.12", "libmpi.so.12", "libmpi_cray.so.12"], openMpi: ["libmpi.so.40"] },
  darwin: { mpich: ["libmpich.12.dylib", "libmpi.12.dylib"], openMpi: ["libmpi.40.dylib"] },
};

/** The loader of macOS does not look where Homebrew installs on Apple silicon. */
const HOMEBREW = "/opt/homebrew/lib/";

/** The libraries to try. A machine may have both MPIs, and each works only under its own launcher. */
export function librariesFor(env: NodeJS.ProcessEnv, platform: NodeJS.Platform): readonly string[] {
  if (env.OFFLOAD_MPI_LIB) return [env.OFFLOAD_MPI_LIB];
  const { mpich, openMpi } = LIBRARIES[platform === "darwin" ? platform : "linux"];
  const names = env.OMPI_COMM_WORLD_SIZE || env.PMIX_RANK ? [...openMpi, ...mpich] : [...mpich, ...openMpi];
  return platform === "darwin" ? names.flatMap((name) => [name, HOMEBREW + name]) : names;
}

/**
 * How many ranks the launcher started, if it says. `mpirun` comes before Slurm, whose step may be only that of mpirun's
 * daemons. A step with a terminal is a shell, in which a program runs alone.
 */
export function launchedRanks(env: NodeJS.ProcessEnv): number | undefined {
  const count = env.OMPI_COMM_WORLD_SIZE ?? env.PMI_SIZE ?? (env.SLURM_PTY_PORT ? undefined : env.SLURM_STEP_NUM_TASKS);
  return count ? Number(count) : undefined;
}

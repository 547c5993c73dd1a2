import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { LAUNCHERS, mpirun } from "../../../test-support/mpi.ts";
import { needs } from "../../../test-support/tools.ts";
import { HANDLES, NUMBERS, STATUS_BYTES, TEXT_BYTES } from "../src/flavours.ts";
import { launchedRanks, librariesFor } from "../src/launcher.ts";
import { PROTOTYPES } from "../src/library.ts";

const program = (name: string) => fileURLToPath(new URL(`programs/${name}.mjs`, import.meta.url));

test("with no MPI, the error says what to install", () => {
  const env = { ...process.env, OFFLOAD_MPI_LIB: "libabsent.so" };
  const { status, stderr } = spawnSync(process.execPath, [program("fail")], { env, encoding: "utf8" });
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/No MPI library was found\. Install MPICH or Open MPI.*libabsent\.so/s),
  ]);
});

test.each([
  [{}, undefined],
  [{ SLURM_NTASKS: "8" }, undefined],
  [{ SLURM_STEP_NUM_TASKS: "8", PMIX_RANK: "3" }, 8],
  [{ SLURM_STEP_NUM_TASKS: "8", SLURM_PTY_PORT: "40000" }, undefined],
  [{ SLURM_STEP_NUM_TASKS: "2", OMPI_COMM_WORLD_SIZE: "8" }, 8],
  [{ SLURM_STEP_NUM_TASKS: "2", PMI_SIZE: "8" }, 8],
])("under %o the launcher started %s ranks", (env, ranks) => {
  expect(launchedRanks(env)).toBe(ranks);
});

test("macOS has library names of its own", () => {
  expect(librariesFor({ PMIX_RANK: "0" }, "darwin").slice(0, 2)).toEqual([
    "libmpi.40.dylib",
    "/opt/homebrew/lib/libmpi.40.dylib",
  ]);
});

test.runIf(needs("mpirun.mpich"))("a rank of srun that the library takes to be alone says so", () => {
  const env = { ...process.env, UCX_TLS: "self,sm", SLURM_STEP_NUM_TASKS: "4" };
  const { status, stderr } = spawnSync(process.execPath, [program("fail")], { env, encoding: "utf8" });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/started 4 ranks, but libmpi\S+ sees 1.*--mpi/)]);
});

for (const [flavour, launcher] of Object.keys(LAUNCHERS).entries()) {
  const compiler = launcher.replace("mpirun", "mpicxx");
  describe.runIf(needs(launcher, compiler))(launcher, () => {
    test("its header has our constants and signatures", () => {
      const constants = [
        ...Object.entries(HANDLES).map(([name, [integer, symbol]]) =>
          flavour ? `(void *)${name} == &${symbol}` : `${name} == ${integer}`,
        ),
        ...Object.entries(NUMBERS).map(([name, values]) => `(long)${name} == ${values[flavour]}`),
        `sizeof(MPI_Status) <= ${STATUS_BYTES} && MPI_MAX_ERROR_STRING <= ${TEXT_BYTES} && sizeof(MPI_Request) <= 8`,
      ];
      const sizeOf = (type: string) => (type === "int" || (type === "handle" && !flavour) ? 4 : 8);
      const signatures = Object.entries(PROTOTYPES).map(
        ([name, params]) =>
          `std::is_same_v<decltype(sizes(${name})), Sizes<${params.split(", ").filter(Boolean).map(sizeOf)}>>`,
      );
      const input = `#include <mpi.h>\n#include <type_traits>
        template <int...> struct Sizes {};
        template <class... A> Sizes<sizeof(A)...> sizes(int (*)(A...));
        void wrong() __attribute__((error("differs")));
        int main() {\n${[...constants, ...signatures].map((each) => `if (!(${each})) wrong();`).join("\n")} }`;
      const flags = [
        "-std=c++17",
        "-O1",
        "-DOMPI_SKIP_MPICXX",
        "-DMPICH_SKIP_MPICXX",
        "-x",
        "c++",
        "-",
        "-c",
        "-o",
        "/dev/null",
      ];
      const { status, stderr } = spawnSync(compiler, flags, { input, encoding: "utf8" });
      expect(status, stderr).toBe(0);
    });

    test.each([
      ["operations", 3],
      ["large", 2],
    ])("%s", (name, ranks) => {
      const { status, stdout, stderr } = mpirun(launcher, ranks, [program(name)]);
      expect(status, stderr).toBe(0);
      expect(stdout.match(/passed/g)).toHaveLength(ranks);
    });

    test.each([
      ["throws", /rank 1 ended with code 1, so the job stops.*planted/s],
      ["never awaits", /rank 1 ended with code 1.*index 5 is outside/s],
      ["catches", /rank 1 ended with an MPI operation failed/],
    ])("a rank that %s ends the job with a message", (how, message) => {
      const { status, error, stderr } = mpirun(launcher, 2, [program("fail"), how]);
      expect(error).toBeUndefined();
      expect(status).not.toBe(0);
      expect(stderr).toMatch(message);
    });
  });
}

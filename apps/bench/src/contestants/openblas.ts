/** OpenBLAS, called in this process on the very same arrays. */
import { spawnSync } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import koffi from "koffi";
import type { Args } from "../benchmark.ts";
import { inTurn } from "../measure.ts";
import { Absent, type Library, NO_TWIN } from "../peers.ts";
import { type Contestant, timeRuns, twinName } from "./contestant.ts";

/** From cblas.h. */
const [ROW_MAJOR, AS_IS, TRANSPOSED] = [101, 111, 112];

type Routine = (...args: unknown[]) => void;

interface Blas {
  readonly sgemm: Routine;
  readonly sgemv: Routine;
  /** Which kernels it chose for this processor. */
  readonly note: string;
}

const TWINS: Readonly<Record<string, (blas: Blas, args: Args) => void>> = {
  naive_product: ({ sgemm }, { c, a, b, n }) => sgemm(ROW_MAJOR, AS_IS, AS_IS, n, n, n, 1, a, n, b, n, 0, c, n),
  transposed_product: ({ sgemm }, { c, a, b, rows, cols, depth }) =>
    sgemm(ROW_MAJOR, AS_IS, TRANSPOSED, rows, cols, depth, 1, a, depth, b, depth, 0, c, cols),
  matrix_vector: ({ sgemv }, { y, a, x, rows, cols }) => sgemv(ROW_MAJOR, AS_IS, rows, cols, 1, a, cols, x, 1, 0, y, 1),
  transposed_matrix_vector: ({ sgemv }, { y, a, x, rows, cols }) =>
    sgemv(ROW_MAJOR, TRANSPOSED, rows, cols, 1, a, cols, x, 1, 0, y, 1),
};

const FIND_IN_SCIPY = `
import importlib.util, pathlib
packages = pathlib.Path(importlib.util.find_spec("scipy").origin).parent.parent
print(next(packages.glob("scipy.libs/lib*openblas*.so")))`;

function* candidates(): Generator<string> {
  yield "libopenblas.so.0";
  const { status, stdout } = spawnSync("python3", ["-c", FIND_IN_SCIPY], { encoding: "utf8" });
  if (status === 0) yield stdout.trim();
}

function bind(library: Library, prefix: string): Blas {
  const func = (result: string, name: string, params = "") => library.func(`${result} ${prefix}${name}(${params})`);
  const operands = "float, float *, int, float *, int, float, float *, int";
  const [version] = /^\S+ (\S+)/.exec(func("const char *", "openblas_get_config")())!.slice(1);
  const core = func("const char *", "openblas_get_corename")();
  return {
    sgemm: func("void", "cblas_sgemm", `int, int, int, int, int, int, ${operands}`),
    sgemv: func("void", "cblas_sgemv", `int, int, int, int, ${operands}`),
    note: `${version}, ${core} kernels, ${func("int", "openblas_get_num_threads")()} threads`,
  };
}

function load(): Blas | Absent {
  // These override what it detects of the processor, and it reads them as it loads.
  delete process.env.OPENBLAS_CORETYPE;
  delete process.env.OPENBLAS_L2_SIZE;
  for (const path of candidates()) {
    let library: Library;
    try {
      library = koffi.load(path);
    } catch {
      continue;
    }
    return bind(library, path.includes("libscipy_openblas") ? "scipy_" : "");
  }
  return new Absent("there is no libopenblas.so.0 on the loader's path, nor one in SciPy");
}

const POLL_MILLISECONDS = 20;
const MOST_POLLS = 50;

/** Its threads spin for a while after a call, and would take cores from the next contestant. */
async function untilIdle(): Promise<void> {
  for (let poll = 0; poll < MOST_POLLS; poll++) {
    const before = process.cpuUsage();
    await setTimeout(POLL_MILLISECONDS);
    const { user, system } = process.cpuUsage(before);
    if ((user + system) / 1000 < POLL_MILLISECONDS / 10) return;
  }
}

let loaded: Blas | Absent | undefined;

export const inOpenBlas: Contestant = async ({ benchmark, problem, effort }) => {
  const twin = TWINS[twinName(benchmark)];
  if (twin === undefined) throw new Absent(NO_TWIN);
  loaded ??= load();
  const blas = loaded;
  if (blas instanceof Absent) throw blas;
  const run = (): void => twin(blas, problem.args);
  const timed = await timeRuns(inTurn(run), effort);
  await untilIdle();
  return { ...timed, note: blas.note };
};

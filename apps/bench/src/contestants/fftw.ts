/** FFTW, called in this process on the very same arrays, with a thread for each core. */
import { availableParallelism } from "node:os";
import koffi from "koffi";
import { inTurn } from "../measure.ts";
import { Absent, type Library, NO_TWIN } from "../peers.ts";
import { type Contestant, timeRuns, twinName } from "./contestant.ts";

/** From fftw3.h. */
const [FORWARD, MEASURE] = [-1, 0];

function bind(library: Library) {
  library.func("int fftwf_init_threads()")();
  library.func("void fftwf_plan_with_nthreads(int)")(availableParallelism());
  const side = "float *, int *, int, int";
  return {
    plan: library.func(`void *fftwf_plan_many_dft(int, int *, int, ${side}, ${side}, int, unsigned int)`),
    execute: library.func("void fftwf_execute(void *)"),
    destroy: library.func("void fftwf_destroy_plan(void *)"),
  };
}

function load(): ReturnType<typeof bind> | Absent {
  let library: Library;
  try {
    library = koffi.load("libfftw3f_threads.so.3");
  } catch {
    return new Absent("there is no libfftw3f_threads.so.3 on the loader's path");
  }
  return bind(library);
}

let loaded: ReturnType<typeof load> | undefined;

export const inFftw: Contestant = async ({ benchmark, problem, effort }) => {
  if (twinName(benchmark) !== "fft") throw new Absent(NO_TWIN);
  loaded ??= load();
  const fftw = loaded;
  if (fftw instanceof Absent) throw fftw;
  const { y, x, rows, n } = problem.args as { y: Float32Array; x: Float32Array; rows: number; n: number };
  // Planning overwrites both arrays.
  const input = x.slice();
  const plan = fftw.plan(1, Int32Array.of(n), rows, x, null, 1, n, y, null, 1, n, FORWARD, MEASURE);
  x.set(input);
  const timed = await timeRuns(
    inTurn(() => fftw.execute(plan)),
    effort,
  );
  fftw.destroy(plan);
  return { ...timed, note: `FFTW_MEASURE, ${availableParallelism()} threads` };
};

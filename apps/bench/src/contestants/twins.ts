import type { NumberArray } from "../benchmark.ts";
import { inTurn } from "../measure.ts";
import type { Cuda, Library } from "../peers.ts";
import { extentsOf, type Heat, outputsOf, type Timed, timeRuns, twinName } from "./contestant.ts";

const C_TYPES: Readonly<Record<string, string>> = { f32: "float", f64: "double", i32: "int", u32: "uint" };

export async function inJavaScript({ benchmark, problem, effort }: Heat): Promise<Timed> {
  let result: number | undefined;
  const run = (): void => {
    result = benchmark.javascript(problem.args);
  };
  return { ...(await timeRuns(inTurn(run), effort)), result };
}

/** A twin, with its arguments: `place` says where it finds each array. */
function bindTwin(
  { benchmark, problem }: Heat,
  library: Library,
  total: Float32Array,
  place: (array: NumberArray) => unknown,
): () => void {
  const extents = extentsOf(problem);
  const types = [
    ...extents.map(() => "int"),
    ...Object.values(benchmark.params).map((type) => C_TYPES[type] ?? "void *"),
  ];
  const values = [...extents, ...Object.keys(benchmark.params).map((param) => problem.args[param]!)];
  if (benchmark.reduces) {
    types.push("void *");
    values.push(total);
  }
  const twin = library.func(twinName(benchmark), "void", types);
  const args = values.map((value) => (typeof value === "number" ? value : place(value)));
  return () => twin(...args);
}

export async function inC(heat: Heat, library: Library): Promise<Timed> {
  const total = Float32Array.of(Number.NaN);
  const run = bindTwin(heat, library, total, (array) => array);
  return { ...(await timeRuns(inTurn(run), heat.effort)), result: total[0] };
}

export async function inCuda(heat: Heat, cuda: Cuda): Promise<Timed> {
  const total = Float32Array.of(Number.NaN);
  const copies = new Map<NumberArray, bigint>();
  try {
    const place = (array: NumberArray): unknown => copies.set(array, cuda.upload(array)).get(array);
    const timed = await timeRuns(cuda.repeat(bindTwin(heat, cuda.library, total, place)), heat.effort);
    for (const array of [total, ...outputsOf(heat)]) {
      if (copies.has(array)) cuda.copy(array, copies.get(array)!, array.byteLength);
    }
    cuda.finish();
    return { ...timed, result: total[0] };
  } finally {
    for (const memory of copies.values()) cuda.free(memory);
  }
}

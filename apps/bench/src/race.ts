import type { Device } from "offload-ts";
import type { Args, Benchmark, NumberArray, Outcome, Problem } from "./benchmark.ts";
import { type Effort, inTurn, measure, queued, type Spread } from "./measure.ts";
import type { Cuda, Library } from "./peers.ts";
import { C, CUDA, type Figures, JAVASCRIPT, nameOf, rivalsOf, type Study, withRate } from "./session.ts";

const C_TYPES: Readonly<Record<string, string>> = { f32: "float", f64: "double", i32: "int", u32: "uint" };

interface Heat {
  readonly benchmark: Benchmark;
  readonly problem: Problem;
  readonly effort: Effort;
}

/** A contestant leaves its arrays in the problem's. */
interface Timed {
  readonly milliseconds: Spread;
  readonly result: number | undefined;
}

/** Runs one benchmark on the peers and on every device, on the same data, and checks each outcome. */
export function race(benchmark: Benchmark): Study {
  const { name, outputs } = benchmark;
  return {
    name,
    async run(session) {
      const { devices, peers, small, effort } = session.settings;
      const problem = benchmark.problem(small);
      const heat = { benchmark, problem, effort };
      const expected = reference(heat);

      async function checked(contestant: () => Promise<Timed>): Promise<Figures> {
        for (const output of outputs) (problem.args[output] as NumberArray).fill(-12345);
        const { milliseconds, result } = await contestant();
        const wrong = benchmark.check({ args: problem.args, result }, expected);
        if (wrong !== undefined) throw new Error(`Wrong result: ${wrong}`);
        return withRate(milliseconds, problem.work);
      }

      await session.addPeer(name, JAVASCRIPT, () => checked(() => inJavaScript(heat)));
      await session.addPeer(name, C, () => checked(async () => inC(heat, await peers.c())));
      await session.addPeer(name, CUDA, () => checked(async () => inCuda(heat, await peers.cuda())));
      for (const device of devices) {
        await session.add(name, nameOf(device), rivalsOf(device), () => checked(() => onDevice(heat, device)));
      }
    },
  };
}

function reference({ benchmark, problem }: Heat): Outcome {
  const args: Args = { ...problem.args };
  for (const output of benchmark.outputs) args[output] = (args[output] as NumberArray).slice();
  return { args, result: benchmark.javascript({ ...problem, args }) };
}

async function inJavaScript({ benchmark, problem, effort }: Heat): Promise<Timed> {
  let result: number | undefined;
  const run = (): void => {
    result = benchmark.javascript(problem);
  };
  return { milliseconds: await measure(inTurn(run), effort), result };
}

/** A twin, with its arguments: `place` says where it finds each array. */
function bindTwin(
  { benchmark, problem }: Heat,
  library: Library,
  total: Float32Array,
  place: (array: NumberArray) => unknown,
): () => void {
  const extents = [problem.range].flat();
  const types = [
    ...extents.map(() => "int"),
    ...Object.values(benchmark.params).map((type) => C_TYPES[type] ?? "void *"),
  ];
  const values = [...extents, ...Object.keys(benchmark.params).map((param) => problem.args[param]!)];
  if (benchmark.reduces) {
    types.push("void *");
    values.push(total);
  }
  const twin = library.func(benchmark.name, "void", types);
  const args = values.map((value) => (typeof value === "number" ? value : place(value)));
  return () => twin(...args);
}

async function inC(heat: Heat, library: Library): Promise<Timed> {
  const total = Float32Array.of(Number.NaN);
  const run = bindTwin(heat, library, total, (array) => array);
  return { milliseconds: await measure(inTurn(run), heat.effort), result: total[0] };
}

async function inCuda(heat: Heat, cuda: Cuda): Promise<Timed> {
  const total = Float32Array.of(Number.NaN);
  const copies = new Map<NumberArray, bigint>();
  try {
    const place = (array: NumberArray): unknown => copies.set(array, cuda.upload(array)).get(array);
    const submit = inTurn(bindTwin(heat, cuda.library, total, place));
    const milliseconds = await measure((times) => {
      submit(times);
      cuda.finish();
    }, heat.effort);
    for (const array of [total, ...outputsOf(heat)]) {
      if (copies.has(array)) cuda.copy(array, copies.get(array)!, array.byteLength);
    }
    cuda.finish();
    return { milliseconds, result: total[0] };
  } finally {
    for (const memory of copies.values()) cuda.free(memory);
  }
}

function outputsOf({ benchmark, problem }: Heat): NumberArray[] {
  return benchmark.outputs.map((output) => problem.args[output] as NumberArray);
}

/** The arrays are resident, as they are for the CUDA twin. */
function onDevice(heat: Heat, device: Device): Promise<Timed> {
  const { benchmark, problem, effort } = heat;
  const tofrom = outputsOf(heat);
  const to = Object.values(problem.args).filter((arg): arg is NumberArray => typeof arg !== "number");
  const launch = (): Promise<unknown> => device.run(benchmark.kernel, problem.range, problem.args as never);
  return device.data({ to, tofrom }, async () => {
    const { launches } = device.stats();
    const result = (await launch()) as number | undefined;
    if (device.stats().launches === launches) throw new Error("The kernel fell back to another device");
    return { milliseconds: await measure(queued(launch), effort), result };
  });
}

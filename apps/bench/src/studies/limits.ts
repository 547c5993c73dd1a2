import type { Benchmark } from "../benchmark.ts";
import { countMisses, randomReals } from "../data.ts";
import { type Effort, inTurn, measure, type Repeat } from "../measure.ts";
import type { Library } from "../peers.ts";
import { C, CUDA, type Figures, type Study, withRate } from "../session.ts";

const COPY = "void limit_copy(void *, const void *, size_t)";
const ARITHMETIC = "double limit_arithmetic(int, float, void *)";

export function limitName(boundBy: Benchmark["boundBy"]): string {
  return boundBy === "memory" ? "limit, copy" : "limit, arithmetic";
}

/** The copy bandwidth, with reads and writes both counted, and the peak `f32` rate, of the CPU and of the GPU. */
export const limits: Study = {
  name: "limits",
  async run(session) {
    const { peers, wantedPeers, small, effort } = session.settings;
    const length = small ? 5003 : 2 ** 26;
    const steps = small ? 100 : 2 ** 14;
    const copied = { amount: (8 * length) / 1e9, unit: "GB" };

    if (wantedPeers.has(C)) {
      await session.add(limitName("memory"), "cpu", [], async () => {
        const copy = (await peers.c()).func(COPY);
        const [to, from] = [new Float32Array(length), randomReals(length)];
        const milliseconds = await measure(
          inTurn(() => copy(to, from, from.byteLength)),
          effort,
        );
        if (countMisses(to, from, 0) > 0) throw new Error("Wrong result: the copy differs");
        return withRate(milliseconds, copied);
      });
      await session.add(limitName("arithmetic"), "cpu", [], async () =>
        arithmetic(await peers.c(), 64 * steps, new Float32Array(1), inTurn, effort),
      );
    }
    if (wantedPeers.has(CUDA)) {
      await session.add(limitName("memory"), "gpu", [], async () => {
        const cuda = await peers.cuda();
        const copy = cuda.library.func(COPY);
        const data = randomReals(length);
        const [to, from] = [cuda.upload(data), cuda.upload(data)];
        const milliseconds = await measure(
          cuda.repeat(() => copy(to, from, data.byteLength)),
          effort,
        );
        for (const memory of [to, from]) cuda.free(memory);
        return withRate(milliseconds, copied);
      });
      await session.add(limitName("arithmetic"), "gpu", [], async () => {
        const cuda = await peers.cuda();
        const sink = cuda.upload(new Float32Array(1));
        return arithmetic(cuda.library, steps, sink, (run) => cuda.repeat(run), effort).finally(() => cuda.free(sink));
      });
    }
  },
};

async function arithmetic(
  library: Library,
  steps: number,
  sink: unknown,
  repeat: (run: () => void) => Repeat,
  effort: Effort,
): Promise<Figures> {
  const twin = library.func(ARITHMETIC);
  const run = (): number => twin(steps, 0.999, sink);
  return withRate(await measure(repeat(run), effort), { amount: run() / 1e9, unit: "Gflop" });
}

import { type Device, kernel } from "offload-ts";
import { type Effort, measure, queued, type Repeat } from "../measure.ts";
import type { Cuda } from "../peers.ts";
import { CUDA, type Figures, nameOf, rivalsOf, type Study } from "../session.ts";

const ITEMS = 256;

export const GRAPH = "launch, 1,000 in a graph";
const GRAPH_LAUNCHES = 1000;

const count = kernel({ counts: "i32[]" }, ({ counts }, { i }) => {
  counts[i]! += 1;
});

/** The cost of launching a kernel that does next to nothing: queued behind others, awaited, and in a graph. */
export const launch: Study = {
  name: "launch",
  async run(session) {
    const { devices, peers, effort } = session.settings;
    for (const awaited of [false, true]) {
      const benchmark = awaited ? "launch, awaited" : "launch, queued";
      await session.addPeer(benchmark, CUDA, async () => inCuda(await peers.cuda(), awaited, effort));
      for (const device of devices) {
        await session.add(benchmark, nameOf(device), rivalsOf(device), () => onDevice(device, awaited, effort));
      }
    }
    const launches = session.settings.small ? 10 : GRAPH_LAUNCHES;
    await session.addPeer(GRAPH, CUDA, async () => graphInCuda(await peers.cuda(), launches, effort));
    for (const device of devices) {
      await session.add(GRAPH, nameOf(device), rivalsOf(device), () => graphOnDevice(device, launches, effort));
    }
  },
};

/** Measures runs of `each` launches, and checks that every launch counted. */
async function counted(repeat: Repeat, read: () => Promise<Int32Array>, effort: Effort, each = 1): Promise<Figures> {
  let launches = 0;
  const milliseconds = await measure((times) => {
    launches += times * each;
    return repeat(times);
  }, effort);
  if ((await read()).some((value) => value !== launches)) throw new Error(`Wrong result: not ${launches} launches`);
  return { milliseconds };
}

async function inCuda(cuda: Cuda, awaited: boolean, effort: Effort): Promise<Figures> {
  const twin = cuda.library.func("void launch(int, void *, int, int)");
  const counts = new Int32Array(ITEMS);
  const memory = cuda.upload(counts);
  const repeat = (times: number): void => {
    twin(ITEMS, memory, times, Number(awaited));
    cuda.finish();
  };
  const read = async (): Promise<Int32Array> => {
    cuda.copy(counts, memory, counts.byteLength);
    return counts;
  };
  return counted(repeat, read, effort).finally(() => cuda.free(memory));
}

function onDevice(device: Device, awaited: boolean, effort: Effort): Promise<Figures> {
  const counts = new Int32Array(ITEMS);
  const submit = (): Promise<unknown> => device.run(count, ITEMS, { counts });
  const oneByOne = async (times: number): Promise<void> => {
    for (let time = 0; time < times; time++) await submit();
  };
  const read = (): Promise<Int32Array> => device.update({ from: [counts] }).then(() => counts);
  return device.data({ to: [counts] }, () => counted(awaited ? oneByOne : queued(submit), read, effort));
}

async function graphInCuda(cuda: Cuda, launches: number, effort: Effort): Promise<Figures> {
  const counts = new Int32Array(ITEMS);
  const memory = cuda.upload(counts);
  const graph = cuda.library.func("void *graph_record(int, void *, int)")(ITEMS, memory, launches);
  const replay = cuda.library.func("void graph_replay(void *, int)");
  const repeat = (times: number): void => {
    replay(graph, times);
    cuda.finish();
  };
  const read = async (): Promise<Int32Array> => {
    cuda.copy(counts, memory, counts.byteLength);
    return counts;
  };
  return counted(repeat, read, effort, launches).finally(() => {
    cuda.library.func("void graph_free(void *)")(graph);
    cuda.free(memory);
  });
}

async function graphOnDevice(device: Device, launches: number, effort: Effort): Promise<Figures> {
  using counts = device.alloc("i32", ITEMS);
  using graph = device.graph((queue) => {
    for (let node = 0; node < launches; node++) queue.run(count, ITEMS, { counts });
  });
  const repeat = queued(() => graph.run());
  return await counted(repeat, () => counts.read(), effort, launches);
}

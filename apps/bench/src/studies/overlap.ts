import { type Device, kernel } from "offload-ts";
import { countMisses, randomReals } from "../data.ts";
import { measure, timeOf } from "../measure.ts";
import { type Figures, nameOf, type Session, type Study } from "../session.ts";

const TRIAL_ROUNDS = 64;

const churn = kernel({ out: "u32[]", rounds: "i32" }, ({ out, rounds }, { i }) => {
  let state = i | 0;
  for (let round = 0; round < rounds; round++) state = (Math.imul(state ^ (state >>> 15), 1664525) + 1) | 0;
  out[i] = state;
});

function churned(item: number, rounds: number): number {
  let state = item;
  for (let round = 0; round < rounds; round++) state = (Math.imul(state ^ (state >>> 15), 1664525) + 1) | 0;
  return state >>> 0;
}

/** A copy and a kernel of about the same length, on one queue and then on two. A full overlap halves the time. */
export const overlap: Study = {
  name: "overlap",
  async run(session) {
    // WebGPU has one queue for each device.
    for (const device of session.settings.devices.filter(
      ({ manifest }) => manifest.kind === "gpu" && manifest.name !== "webgpu",
    )) {
      await onDevice(session, device);
    }
  },
};

async function onDevice(session: Session, device: Device): Promise<void> {
  const { small, effort } = session.settings;
  const data = randomReals(small ? 5003 : 2 ** 26);
  const results = new Uint32Array(small ? 300 : 2 ** 22);
  const [copied, out] = [device.alloc("f32", data.length), device.alloc("u32", results.length)];
  const second = device.queue();
  let rounds = TRIAL_ROUNDS;
  const copy = (queue: Pick<Device, "copy">): Promise<unknown> => queue.copy(copied, data);
  const compute = (): Promise<unknown> => device.run(churn, results.length, { out, rounds });

  async function timed(work: () => Promise<unknown>): Promise<Figures> {
    const milliseconds = await measure(async (times) => {
      for (let time = 0; time < times; time++) await work();
    }, effort);
    return { milliseconds };
  }

  async function both(queue: Pick<Device, "copy">): Promise<Figures> {
    await Promise.all([device.fill(copied, 0), device.fill(out, 0)]);
    const figures = await timed(() => Promise.all([compute(), copy(queue)]));
    const back = new Float32Array(data.length);
    await Promise.all([device.copy(back, copied), device.copy(results, out)]);
    const samples = [0, results.length >> 1, results.length - 1];
    if (countMisses(back, data, 0) > 0 || samples.some((item) => results[item] !== churned(item, rounds))) {
      throw new Error("Wrong result: the copy or the kernel's output differs");
    }
    return figures;
  }

  /** Lengthens the kernel until it takes as long as the copy. */
  async function matchKernel(): Promise<Figures> {
    const target = await timeOf(() => copy(device));
    await compute();
    for (let step = 0; step < 3; step++) rounds = Math.ceil((rounds * target) / (await timeOf(compute)));
    return timed(compute);
  }

  const name = nameOf(device);
  const inTurn = `${name}, one queue`;
  await session.add("overlap", `${name}, copy alone`, [], () => timed(() => copy(device)));
  await session.add("overlap", `${name}, kernel alone`, [], matchKernel);
  await session.add("overlap", inTurn, [], () => both(device));
  await session.add("overlap", `${name}, two queues`, [inTurn], () => both(second));
  copied.free();
  out.free();
}

import type { Device } from "offload-ts";
import { countMisses, randomReals } from "../data.ts";
import { type Effort, measure, spreadOf, timeOf } from "../measure.ts";
import type { Cuda } from "../peers.ts";
import { CUDA, type Figures, nameOf, rivalsOf, type Study, withRate } from "../session.ts";

const FIRST_UPLOADS = 5;

/** Room for one array on a device. */
interface Target {
  write(array: Float32Array): unknown;
  read(array: Float32Array): unknown;
  free(): void;
}

/** Copies from an ordinary typed array: one that the device has not seen before, and the same one again. */
export const upload: Study = {
  name: "upload",
  async run(session) {
    const { devices, peers, small, effort } = session.settings;
    const data = randomReals(small ? 5003 : 2 ** 26);
    for (const fresh of [true, false]) {
      const benchmark = fresh ? "upload, first" : "upload, repeated";
      const time = (target: Target): Promise<Figures> => timeUploads(target, data, fresh, effort);
      await session.addPeer(benchmark, CUDA, async () => time(inCuda(await peers.cuda(), data.length)));
      for (const device of devices.filter(({ manifest }) => manifest.kind === "gpu")) {
        await session.add(benchmark, nameOf(device), rivalsOf(device), () => time(onDevice(device, data.length)));
      }
    }
  },
};

async function timeUploads(target: Target, data: Float32Array, fresh: boolean, effort: Effort): Promise<Figures> {
  const firstUploads = async (): Promise<number[]> => {
    const times: number[] = [];
    while (times.length < FIRST_UPLOADS) {
      const copy = data.slice();
      times.push(await timeOf(() => target.write(copy)));
    }
    return times;
  };
  const again = async (times: number): Promise<void> => {
    for (let time = 0; time < times; time++) await target.write(data);
  };
  try {
    const milliseconds = fresh ? spreadOf(await firstUploads()) : await measure(again, effort);
    const back = new Float32Array(data.length);
    await target.read(back);
    if (countMisses(back, data, 0) > 0) throw new Error("Wrong result: the copy differs");
    return withRate(milliseconds, { amount: data.byteLength / 1e9, unit: "GB" });
  } finally {
    target.free();
  }
}

function inCuda(cuda: Cuda, length: number): Target {
  const memory = cuda.upload(new Float32Array(length));
  return {
    write(array) {
      cuda.copy(memory, array, array.byteLength);
      cuda.finish();
    },
    read: (array) => cuda.copy(array, memory, array.byteLength),
    free: () => cuda.free(memory),
  };
}

function onDevice(device: Device, length: number): Target {
  const memory = device.alloc("f32", length);
  return {
    write: (array) => device.copy(memory, array),
    read: (array) => device.copy(array, memory),
    free: () => memory.free(),
  };
}

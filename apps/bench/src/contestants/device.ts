import type { Device } from "offload-ts";
import type { NumberArray } from "../benchmark.ts";
import { queued } from "../measure.ts";
import { type Heat, outputsOf, type Timed, timeRuns } from "./contestant.ts";

/** The arrays are resident, as they are for the CUDA twin, and the kernel is tuned before it is timed. */
export function onDevice(heat: Heat, device: Device): Promise<Timed> {
  const { benchmark, problem, effort } = heat;
  const tofrom = outputsOf(heat);
  const to = Object.values(problem.args).filter((arg): arg is NumberArray => typeof arg !== "number");
  const launch = (): Promise<unknown> => device.run(benchmark.kernel, problem.range as never, problem.args as never);
  return device.data({ to, tofrom }, async () => {
    await device.prepare(benchmark.kernel, problem.range as never, problem.args as never);
    const { launches } = device.stats();
    const result = (await launch()) as number | undefined;
    if (device.stats().launches === launches) throw new Error("The kernel fell back to another device");
    const { milliseconds, runs } = await timeRuns(queued(launch), effort);
    return { milliseconds, runs: runs + 1, result };
  });
}

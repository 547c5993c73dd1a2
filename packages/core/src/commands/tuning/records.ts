/** The tuner's choices, in the disk cache. Where there is none, as in a browser, they last as long as the runtime. */
import type { Scheduled } from "../../abi/schedules.ts";
import type { DeviceState } from "../../memory/device.ts";
import { messageOf } from "../../messages.ts";
import { importAtRunTime, nodeProcess } from "../../platform.ts";

type DiskCache = typeof import("../../disk-cache.ts");

async function onDisk<T>({ driver }: DeviceState, use: (cache: DiskCache) => Promise<T>): Promise<T | undefined> {
  if (nodeProcess === undefined) return undefined;
  try {
    return await use(await importAtRunTime<DiskCache>("@offload-ts/core/disk-cache"));
  } catch (error) {
    driver.events.debug?.(`cache: ${messageOf(error)}`);
    return undefined;
  }
}

function keyOf({ manifest, driver }: DeviceState, candidates: readonly Scheduled[], sizeClass: number): string[] {
  const ir = JSON.stringify(candidates[0]!.program.ir, (_, value) => (typeof value === "bigint" ? `${value}` : value));
  const device = JSON.stringify({ ...manifest, loopGrid: driver.host.loopGrid });
  return ["schedule", ir, device, `${sizeClass}`, ...candidates.map(({ name }) => name)];
}

/** The one of these that was found to be the quickest. A record only names it, so none can bring in another. */
export async function recall(
  device: DeviceState,
  candidates: readonly Scheduled[],
  sizeClass: number,
): Promise<Scheduled | undefined> {
  const name = await onDisk(device, (cache) =>
    cache.readRecord(device.driver.host, keyOf(device, candidates, sizeClass)),
  );
  return candidates.find((candidate) => candidate.name === name);
}

export function remember(
  device: DeviceState,
  candidates: readonly Scheduled[],
  sizeClass: number,
  { name }: Scheduled,
): Promise<void> {
  return onDisk(device, (cache) => cache.writeRecord(device.driver.host, keyOf(device, candidates, sizeClass), name));
}

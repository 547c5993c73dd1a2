import { OffloadError } from "../errors.ts";
import type { Identity } from "../memory/device.ts";
import { sentence } from "../messages.ts";
import type { Skipped } from "./discover.ts";
import type { Selector } from "./options.ts";

/** The position of the first device that a selector picks, or -1. */
export function select(devices: readonly Identity[], selector: Selector): number {
  if (typeof selector === "number") return selector < devices.length ? selector : -1;
  const [, plugin, detail] = /^([^:]+)(?::(.+))?$/.exec(selector)!;
  return devices.findIndex(({ manifest: { name, architecture }, ordinal }) => {
    if (name !== plugin) return false;
    // An architecture may go on with features, as "gfx90a:xnack+" does.
    return detail === undefined || detail === String(ordinal) || `${architecture}:`.startsWith(`${detail}:`);
  });
}

/** The position of the first real GPU, else of the first real CPU where that is allowed, else -1. */
export function rankDefault(devices: readonly Identity[], allowCpu: boolean): number {
  const first = (kind: string): number =>
    devices.findIndex(({ manifest }) => manifest.kind === kind && !manifest.simulated);
  return first("gpu") < 0 && allowCpu ? first("cpu") : first("gpu");
}

export function noDevice(problem: string, devices: readonly Identity[], skipped: readonly Skipped[]): OffloadError {
  const lines = [
    problem,
    devices.length === 0 ? "There are no devices." : `The devices are: ${devices.map(describeDevice).join(", ")}.`,
    ...skipped.map(({ name, reason }) => `${name} was skipped: ${sentence(reason)}`),
  ];
  if (devices.length + skipped.length === 0) lines.push("Name a plugin in the option plugins, or in OFFLOAD_PLUGINS.");
  return new OffloadError("NO_DEVICE", lines.join("\n"));
}

function describeDevice({ id, manifest: { architecture, simulated } }: Identity): string {
  const notes = [...(id.endsWith(`:${architecture}`) ? [] : [architecture]), ...(simulated ? ["simulated"] : [])];
  return notes.length === 0 ? id : `${id} (${notes.join(", ")})`;
}

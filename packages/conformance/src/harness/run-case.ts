import type { Device, Runtime } from "@offload-ts/core";
import type { Case, Topic } from "./case.ts";
import { describeError } from "./check.ts";
import { missingFrom } from "./needs.ts";
import { Trial } from "./trial.ts";

export interface CaseResult {
  readonly topic: string;
  readonly name: string;
  readonly status: "passed" | "failed" | "skipped";
  /** What went wrong, or the capability that the device lacks. */
  readonly reason?: string;
  readonly milliseconds: number;
}

const TIME_LIMIT_SECONDS = 110;

/** Devices on which a case never ended. Whatever is queued behind it would only wait too. */
const stuck = new WeakSet<Device>();

export async function runCase(runtime: Runtime, device: Device, topic: Topic, entry: Case): Promise<CaseResult> {
  const names = { topic: topic.name, name: entry.name };
  const missing = missingFrom(device, [...topic.needs, ...entry.needs]);
  if (missing !== undefined) return { ...names, status: "skipped", reason: `needs ${missing}`, milliseconds: 0 };
  if (stuck.has(device)) return { ...names, status: "failed", reason: "an earlier case never ended", milliseconds: 0 };

  const start = performance.now();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const timeout = new Promise<string>((resolve) => {
    timer = setTimeout(() => {
      stuck.add(device);
      resolve(`it did not end within ${TIME_LIMIT_SECONDS} s`);
    }, TIME_LIMIT_SECONDS * 1000);
  });
  const reason = await Promise.race([failureOf(runtime, device, entry), timeout]);
  clearTimeout(timer);
  const milliseconds = performance.now() - start;
  if (reason === undefined) return { ...names, status: "passed", milliseconds };
  return { ...names, status: "failed", reason, milliseconds };
}

async function failureOf(runtime: Runtime, device: Device, entry: Case): Promise<string | undefined> {
  const failures: string[] = [];
  const record = (error: unknown): void => void failures.push(describeError(error));
  const unsubscribe = runtime.subscribe((event) => {
    if (event.type === "fallback") failures.push(`a kernel fell back to the CPU: ${event.reason}`);
  });
  const { mappings } = device.stats();
  await entry.run(new Trial(runtime, device)).catch(record);
  await device.finish().catch(record);
  unsubscribe();
  const left = device.stats().mappings - mappings;
  if (left > 0) failures.push(`${left} mappings were left behind`);
  return failures[0];
}

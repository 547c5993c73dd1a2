import type { Device, Runtime } from "@offload-ts/core";
import { badArgument, checkKeys } from "@offload-ts/core/internal";
import { TOPICS } from "./cases/index.ts";
import { type CaseResult, runCase } from "./harness/run-case.ts";

export interface ConformanceReport {
  readonly passed: number;
  readonly failed: number;
  readonly skipped: number;
  readonly results: readonly CaseResult[];
}

export interface ConformanceOptions {
  /** Runs only the cases whose `topic: name` contains this text. */
  readonly filter?: string | undefined;
  /** Called as each case ends. */
  readonly onResult?: ((result: CaseResult) => void) | undefined;
}

/**
 * Runs the suite on one of a runtime's devices, which must have no other work meanwhile.
 *
 * @example
 * const runtime = await createRuntime({ plugins: [myPlugin] });
 * const { failed, results } = await runConformance(runtime, runtime.device("my-plugin"));
 */
export async function runConformance(
  runtime: Runtime,
  device: Device,
  options: ConformanceOptions = {},
): Promise<ConformanceReport> {
  checkKeys("The options of runConformance", options, ["filter", "onResult"]);
  const { filter = "", onResult } = options;
  if (typeof filter !== "string") throw badArgument("The option filter", "a string", filter);
  if (onResult !== undefined && typeof onResult !== "function") {
    throw badArgument("The option onResult", "a function", onResult);
  }
  const results: CaseResult[] = [];
  for (const topic of TOPICS) {
    for (const entry of topic.cases) {
      if (!`${topic.name}: ${entry.name}`.includes(filter)) continue;
      const result = await runCase(runtime, device, topic, entry);
      results.push(result);
      onResult?.(result);
    }
  }
  const count = (status: CaseResult["status"]): number => results.filter((result) => result.status === status).length;
  return { passed: count("passed"), failed: count("failed"), skipped: count("skipped"), results };
}

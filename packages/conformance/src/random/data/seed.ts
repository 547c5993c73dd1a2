import { type Device, OffloadError } from "@offload-ts/core";
import { describeError } from "../../harness/check.ts";
import { cloneData, declarationsOf, OutOfBounds, sameData, withPlainData } from "../../harness/nested.ts";
import { runPlain } from "../../harness/plain.ts";
import { untypedKernel, untypedRun } from "../../harness/trial.ts";
import { Choices } from "../choices.ts";
import type { Verdict } from "../seed.ts";
import { bodyOf, type DataProgram, describeData } from "./program.ts";
import { anyShapedProgram } from "./shapes.ts";
import { anyStructProgram } from "./structs.ts";

/** The least share of a run's programs whose values must have been compared. The others pass the end of an axis. */
const LEAST_COMPARED = 0.6;

export function generateData(seed: number, scale = 1): DataProgram {
  const choices = new Choices(seed);
  return (choices.chance(0.5) ? anyShapedProgram : anyStructProgram)(choices, scale);
}

/** Runs one seed's program on each device. Its oracle is plain JavaScript, on nested arrays and plain objects. */
export async function tryData(seed: number, devices: readonly Device[], scale = 1): Promise<Verdict[]> {
  const program = generateData(seed, scale);
  const { params, range } = program;
  const [declarations, body] = [declarationsOf(params), new Function(`return ${bodyOf(program)}`)()];
  const [kernel, expected] = [untypedKernel(params, body), cloneData(declarations, program.args)];
  let isOutside = false;
  try {
    withPlainData(declarations, expected, (plain) => runPlain(body, range, plain, undefined));
  } catch (error) {
    if (!(error instanceof OutOfBounds)) throw error;
    isOutside = true;
  }

  async function failureOn(device: Device): Promise<string | undefined> {
    try {
      // On hardware, only a second launch has the proposed tiles.
      for (const launch of ["the first launch", "the second"]) {
        const args = cloneData(declarations, program.args);
        await untypedRun(device, kernel, range, args);
        if (isOutside) return "it succeeded, but must reject with BOUNDS";
        sameData(declarations, args, expected, `after ${launch}`);
      }
      return undefined;
    } catch (error) {
      return isOutside && error instanceof OffloadError && error.code === "BOUNDS" ? undefined : describeError(error);
    }
  }

  const verdicts: Verdict[] = [];
  for (const device of devices) {
    const [start, subject] = [performance.now(), `${device.manifest.name}:${device.manifest.architecture}`];
    const failure = await failureOn(device);
    const verdict = { subject, milliseconds: performance.now() - start, least: LEAST_COMPARED };
    const report = `Data ${seed} on ${subject}: ${failure}\n${describeData(program)}\n`;
    verdicts.push(
      failure ? { ...verdict, status: "failed", report } : { ...verdict, status: isOutside ? "checked" : "passed" },
    );
  }
  return verdicts;
}

import { createRuntime, type Runtime } from "@offload-ts/core";
import type { NumberArray } from "@offload-ts/core/internal";
import { describeError, same } from "../../harness/check.ts";
import { cloneArguments, type PlainArguments } from "../../harness/plain.ts";
import { untypedRun } from "../../harness/trial.ts";
import { interpreterPlugin } from "../../interpreter-plugin.ts";
import { comparesValues, differenceOf, kernelOf, type Subject } from "../compare.ts";
import { describeProgram, type Program } from "../program.ts";
import { leastCompared, type Verdict } from "../seed.ts";
import { generateNest } from "./generate.ts";
import { under } from "./schedules.ts";

/** After this many programs, a kernel gets only general ones. */
const WEARING_LAUNCHES = 6;

const IDLE: typeof interpreterPlugin = { ...interpreterPlugin, launch: (_, __, { report }) => report.partials([]) };

let idle: Promise<Runtime> | undefined;

/** Launches a kernel with one pair of arrays after another overlapping, on a device that runs nothing. */
async function wear(program: Program): Promise<void> {
  idle ??= createRuntime({ plugins: [IDLE] });
  const device = (await idle).device("interpreter");
  const arrays = Object.entries(program.args).filter(
    (entry): entry is [string, NumberArray] => typeof entry[1] === "object",
  );
  const range = program.range.map(() => 1);
  for (let other = 1; other <= WEARING_LAUNCHES; other++) {
    const shared = new ArrayBuffer(16);
    const views = arrays.map(([name, { constructor: Class }], at) => [
      name,
      Reflect.construct(Class, [at === 0 || at === other ? shared : 4]),
    ]);
    await untypedRun(device, kernelOf(program), range, { h: 1, m: 1, n: 1, ...Object.fromEntries(views) });
  }
}

/** Arguments whose sums round, and so show how they were grouped. */
function withFractions(args: PlainArguments): PlainArguments {
  const copy = cloneArguments(args);
  for (const array of [copy.a, copy.b] as NumberArray[])
    if (array instanceof Float32Array || array instanceof Float64Array)
      for (let at = 0; at < array.length; at++) array[at] *= 1 + (at % 7) / 70;
  return copy;
}

async function bitsDiffer(subject: Subject, first: Program, second: Program): Promise<string | undefined> {
  const args = [first, second].map((program) => withFractions(program.args));
  try {
    await subject.run(first, args[0]);
    await subject.run(second, args[1]);
    same(args[0], args[1], "with fractions, against a new kernel, args");
    return undefined;
  } catch (error) {
    return describeError(error);
  }
}

/**
 * Runs one seed's nest on each subject, under a random schedule and under the proposed one. Where a subject rounds as
 * IEEE 754 says, a worn kernel must also give the bits of a new one, and a register block those of a thread to each item.
 */
export async function tryNest(seed: number, subjects: readonly Subject[], scale = 1): Promise<Verdict[]> {
  const { program, expectation, schedule, traversal, isWorn } = generateNest(seed, scale);
  const regroups = traversal === "trips" || traversal === "slices";
  const forced = under(program, schedule, traversal);
  const twin = under(program, schedule.kind === "spread" ? schedule : undefined, regroups ? traversal : undefined);
  if (isWorn) await wear(forced);

  async function failureOn(subject: Subject): Promise<string | undefined> {
    // On hardware, only a second launch has the proposed tiles.
    for (const each of [forced, program, program]) {
      const difference = await differenceOf(subject, each, expectation);
      if (difference) return `${difference.message}\n${describeProgram(each)}`;
    }
    const message =
      isWorn && subject.takesAll && comparesValues(expectation) && (await bitsDiffer(subject, forced, twin));
    return message ? `${message}\n${describeProgram(forced)}` : undefined;
  }

  const verdicts: Verdict[] = [];
  for (const subject of subjects) {
    const start = performance.now();
    const skipped = subject.lacks(program, expectation) !== undefined;
    const failure = skipped ? undefined : await failureOn(subject);
    const verdict = { subject: subject.name, milliseconds: performance.now() - start, least: leastCompared(subject) };
    const report = `Nest ${seed} on ${subject.name}${isWorn ? ", after many launches" : ""}: ${failure}\n`;
    if (failure) verdicts.push({ ...verdict, status: "failed", report });
    else
      verdicts.push({ ...verdict, status: skipped ? "skipped" : comparesValues(expectation) ? "passed" : "checked" });
  }
  return verdicts;
}

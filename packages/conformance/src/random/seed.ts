import { comparesValues, differenceOf, type Subject } from "./compare.ts";
import { generate } from "./generate.ts";
import { describeProgram } from "./program.ts";
import { shrink } from "./shrink.ts";

export interface Verdict {
  readonly subject: string;
  /** A program that may fault is `checked`, since its values may not have been compared. */
  readonly status: "passed" | "checked" | "failed" | "skipped";
  /** For a failure: its seed, the difference and the shrunk program. */
  readonly report?: string;
  readonly milliseconds: number;
  /** The subject's `leastCompared`. */
  readonly least: number;
}

/**
 * The least share of a run's programs whose values must have been compared. About a fifth court a fault, and WebGPU or
 * plain JavaScript cannot take a third or more of the rest.
 */
export function leastCompared({ takesAll }: Subject): number {
  return takesAll ? 0.6 : 0.3;
}

/** Runs one seed's program on each subject. Only its first failure is shrunk, for at most `shrinkSeconds`. */
export async function trySeed(
  seed: number,
  subjects: readonly Subject[],
  shrinkSeconds: number,
  scale = 1,
): Promise<Verdict[]> {
  const { program, expectation } = generate(seed, scale);
  const verdicts: Verdict[] = [];
  for (const subject of subjects) {
    const start = performance.now();
    const skipped = subject.lacks(program, expectation) !== undefined;
    const difference = skipped ? undefined : await differenceOf(subject, program, expectation);
    const verdict = { subject: subject.name, milliseconds: performance.now() - start, least: leastCompared(subject) };
    if (!difference) {
      verdicts.push({ ...verdict, status: skipped ? "skipped" : comparesValues(expectation) ? "passed" : "checked" });
      continue;
    }
    const isFirst = verdicts.every(({ status }) => status !== "failed");
    const least = await shrink(subject, { program, difference }, isFirst ? shrinkSeconds : 0);
    const listing = isFirst && shrinkSeconds > 0 ? `\n${describeProgram(least.program)}\n` : "";
    verdicts.push({
      ...verdict,
      status: "failed",
      report: `Seed ${seed} on ${subject.name}: ${least.difference.message}${listing}`,
    });
  }
  return verdicts;
}

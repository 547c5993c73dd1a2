import { differenceOf, type Subject } from "./compare.ts";
import { generate } from "./generate.ts";
import { describeProgram } from "./program.ts";
import { shrink } from "./shrink.ts";

export interface Verdict {
  readonly subject: string;
  readonly status: "passed" | "failed" | "skipped";
  /** For a failure: its seed, the difference and the shrunk program. */
  readonly report?: string;
  readonly milliseconds: number;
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
    const verdict = { subject: subject.name, milliseconds: performance.now() - start };
    if (!difference) {
      verdicts.push({ ...verdict, status: skipped ? "skipped" : "passed" });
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

/** Long runs of the random comparison, over several processes. See docs/testing.md. */
import { type ChildProcess, fork } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createRuntime, type Device } from "offload-ts";
import "../../../test-support/verify-passes.ts";
import { deviceSubject, plainJavaScript, type Subject } from "../src/random/compare.ts";
import { describeData } from "../src/random/data/program.ts";
import { generateData, tryData } from "../src/random/data/seed.ts";
import { generate } from "../src/random/generate.ts";
import { generateNest } from "../src/random/nests/generate.ts";
import { tryNest } from "../src/random/nests/seed.ts";
import { describeProgram } from "../src/random/program.ts";
import { trySeed, type Verdict } from "../src/random/seed.ts";
import { generateSized } from "../src/random/sized/generate.ts";
import { trySized } from "../src/random/sized/seed.ts";
import { pluginFor } from "../test/plugins.ts";
import { scheduledPluginFor } from "../test/scheduled-plugins.ts";

const USAGE = `Compares random kernels on plain JavaScript and on devices.

  --device LIST   selectors with commas between, or "interpreter"  (default: interpreter)
                  "cpu:native/4" gives that device every fourth seed
  --seed N        the first seed  (default: 1)
  --count N       how many programs  (default: 1000)
  --scale N       multiplies the regular programs' 200 to 6,000 work items  (default: 1)
  --jobs N        how many processes  (default: 1)
  --seconds N     start no more programs after this long
  --shrink N      seconds to spend on making a failing program smaller  (default: 20)
  --failures N    stop after this many failing programs  (default: 5)
  --nests         loop nests under random schedules, with "grid" as a device too; --scale multiplies each size
  --sized         kernels on BigInts and 16-bit reals
  --data          kernels on shaped arrays and structs; --scale multiplies each size
  --print         print the programs, and run nothing`;

const HANG_SECONDS = 60;
/** In a shorter run, chance decides how many programs are compared. */
const LONG_RUN = 50;

const text = (fallback: string) => ({ type: "string", default: fallback }) as const;
const { values } = parseArgs({
  options: {
    device: text("interpreter"),
    seed: text("1"),
    count: text("1000"),
    scale: text("1"),
    jobs: text("1"),
    seconds: text("1000000"),
    shrink: text("20"),
    failures: text("5"),
    nests: { type: "boolean" },
    sized: { type: "boolean" },
    data: { type: "boolean" },
    print: { type: "boolean" },
    help: { type: "boolean" },
  },
});

function option(name: "seed" | "count" | "scale" | "jobs" | "seconds" | "shrink" | "failures"): number {
  if (/^\d+$/.test(values[name])) return Number(values[name]);
  console.error(`--${name} takes a whole number, not "${values[name]}".`);
  process.exit(2);
}

function listingOf(seed: number): string {
  if (values.sized) return describeProgram(generateSized(seed));
  if (values.data) return describeData(generateData(seed, option("scale")));
  return describeProgram((values.nests ? generateNest : generate)(seed, option("scale")).program);
}

async function subjectFor(entry: string): Promise<{ device: Device; subject: Subject; every: number }> {
  const [selector, every = "1"] = entry.split("/");
  if (!/^[1-9]\d*$/.test(every)) throw new Error(`--device takes a whole number after the slash, not "${every}".`);
  const runtime = await createRuntime({
    plugins: [values.nests ? await scheduledPluginFor(selector) : pluginFor(selector)],
  });
  const device = runtime.device(selector);
  return { device, subject: deviceSubject(runtime, device), every: Number(every) };
}

/** A child says that it is ready with an empty list, and then answers each seed. */
async function serveSeeds(): Promise<void> {
  const devices = await Promise.all(values.device.split(",").map(subjectFor));
  process.on("message", async (seed: number) => {
    const chosen = devices.filter(({ every }) => seed % every === 0);
    const [subjects, plain] = [chosen.map(({ subject }) => subject), chosen.map(({ device }) => device)];
    const verdicts = async (): Promise<Verdict[]> => {
      if (values.data) return tryData(seed, plain, option("scale"));
      if (values.nests) return tryNest(seed, subjects, option("scale"));
      if (values.sized) return trySized(seed, subjects);
      return trySeed(seed, [plainJavaScript, ...subjects], option("shrink"), option("scale"));
    };
    const blameGenerator = (error: Error): Verdict[] => {
      const report = `Seed ${seed} on the generator: ${error.stack}`;
      return [{ subject: "the generator", status: "failed", report, milliseconds: 0, least: 0 }];
    };
    process.send!(await verdicts().catch(blameGenerator));
  });
  process.send!([]);
}

/** The child's next answer, or how it ended instead. */
function answerOf(child: ChildProcess): Promise<Verdict[] | string> {
  return new Promise((resolve) => {
    const settle = (answer: Verdict[] | string): void => {
      clearTimeout(watchdog);
      child.removeAllListeners();
      resolve(answer);
    };
    const watchdog = setTimeout(
      () => {
        child.kill("SIGKILL");
        settle("hung");
      },
      (HANG_SECONDS + option("shrink")) * 1000,
    );
    child.on("message", settle).on("exit", (status, signal) => settle(`ended with ${signal ?? `status ${status}`}`));
  });
}

async function superviseJobs(): Promise<void> {
  const start = performance.now();
  const elapsed = (): number => (performance.now() - start) / 1000;
  const cache = mkdtempSync(join(tmpdir(), "offload-random-"));
  const totals = new Map<string, Record<Verdict["status"] | "milliseconds" | "least", number>>();
  const failedSeeds: number[] = [];
  let next = option("seed");
  const hasWork = (): boolean =>
    next < option("seed") + option("count") && elapsed() < option("seconds") && failedSeeds.length < option("failures");

  const tally = (seed: number, verdicts: readonly Verdict[]): void => {
    for (const { subject, status, report, milliseconds, least } of verdicts) {
      const total = totals.get(subject) ?? { passed: 0, checked: 0, failed: 0, skipped: 0, milliseconds: 0, least };
      totals.set(subject, { ...total, [status]: total[status] + 1, milliseconds: total.milliseconds + milliseconds });
      if (report) console.log(report);
    }
    if (verdicts.some(({ status }) => status === "failed")) failedSeeds.push(seed);
  };

  /** Feeds one child until the work ends or the child does. */
  const job = async (): Promise<void> => {
    const child = fork(process.argv[1], process.argv.slice(2), { env: { ...process.env, OFFLOAD_CACHE_DIR: cache } });
    const ready = await answerOf(child);
    if (typeof ready === "string") throw new Error(`A job ${ready} before its first program.`);
    while (hasWork()) {
      const seed = next++;
      child.send(seed);
      const answer = await answerOf(child);
      if (typeof answer !== "string") {
        tally(seed, answer);
        continue;
      }
      const report = `Seed ${seed}: the process ${answer}\n${listingOf(seed)}\n`;
      tally(seed, [{ subject: "the process", status: "failed", report, milliseconds: 0, least: 0 }]);
      return job();
    }
    child.kill();
  };

  const progress = setInterval(
    () => console.error(`${next - option("seed")} programs, ${failedSeeds.length} failed`),
    30_000,
  );
  await Promise.all(Array.from({ length: option("jobs") }, job)).finally(() => {
    clearInterval(progress);
    rmSync(cache, { recursive: true, force: true });
  });
  console.log(`Seeds ${option("seed")} to ${next - 1}, in ${elapsed().toFixed(0)} s:`);
  let tooFew = false;
  for (const [subject, { passed, checked, failed, skipped, milliseconds, least }] of totals) {
    const [run, cost] = [passed + checked + failed, milliseconds / Math.max(passed + checked + failed, 1)];
    const counts = `${passed} passed, ${checked} checked for their errors, ${failed} failed, ${skipped} skipped`;
    console.log(`  ${subject}: ${counts}; ${cost.toFixed(1)} ms a program`);
    if (run + skipped < LONG_RUN || passed + failed >= least * (run + skipped)) continue;
    console.log(`  Too few were compared on ${subject}: at least ${100 * least}% must be.`);
    tooFew = true;
  }
  if (failedSeeds.length > 0) console.log(`Failing seeds: ${failedSeeds.join(", ")}`);
  process.exitCode = failedSeeds.length > 0 || tooFew ? 1 : 0;
}

function printPrograms(): void {
  for (let seed = option("seed"); seed < option("seed") + option("count"); seed++) {
    console.log(`// Seed ${seed}\n${listingOf(seed)}\n`);
  }
}

if (values.help) console.log(USAGE);
else if (values.print) printPrograms();
else await (process.send ? serveSeeds() : superviseJobs());

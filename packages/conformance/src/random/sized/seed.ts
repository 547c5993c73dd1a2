import { OffloadError } from "@offload-ts/core";
import { describeError, same } from "../../harness/check.ts";
import { halves, roundedTo } from "../../harness/halves.ts";
import { declarationsOf, withPlainData } from "../../harness/nested.ts";
import { ATOMICS, cloneArguments, type PlainArguments } from "../../harness/plain.ts";
import { Choices } from "../choices.ts";
import type { Subject } from "../compare.ts";
import { execute } from "../execute.ts";
import type { Expectation } from "../expectation.ts";
import { describeProgram, type Program, sourceOf } from "../program.ts";
import { leastCompared, type Verdict } from "../seed.ts";
import { BINS, COLUMNS, generateSized, randomBigInt } from "./generate.ts";

const ROWS = 150;
/** Of the rows in which a BigInt passes 64 bits, this many are launched, each alone. */
const OVERFLOWING_ROWS = 6;

/** What one work item reads. */
interface Row {
  readonly a: bigint;
  readonly u: bigint;
  readonly w: number;
  readonly reals: readonly number[];
}

function randomRow(random: Choices): Row {
  const real = (most: number): number => (random.fraction() - 0.5) * 2 ** random.between(-12, most);
  const w = Number(BigInt.asIntN(32, randomBigInt(random)));
  return { a: randomBigInt(random), u: randomBigInt(random), w, reals: [real(66), real(16), real(66)] };
}

function argumentsOf(rows: readonly Row[], scalars: Row): PlainArguments {
  const [column, length] = [(at: number): number[] => rows.map(({ reals }) => reals[at]), COLUMNS * rows.length];
  return {
    a: BigInt64Array.from(rows, ({ a }) => a),
    u: BigUint64Array.from(rows, ({ u }) => u),
    w: Int32Array.from(rows, ({ w }) => w),
    f: Float32Array.from(column(0)),
    h: halves("f16", column(1)),
    g: halves("bf16", column(2)),
    s: BigInt.asIntN(64, scalars.a),
    t: BigInt.asUintN(64, scalars.u),
    bigs: new BigInt64Array(length),
    reals: new Float32Array(length),
    halves: new Uint16Array(length),
    brains: new Uint16Array(length),
    bins: new BigUint64Array(BINS),
    extremes: Float32Array.of(9, 9, -9),
    peaks: halves("bf16", [-9, -9]),
  };
}

/** Runs the program as JavaScript, in place. Gives the first work item, if any, that used a BigInt past 64 bits whole. */
function firstOverflow(program: Program, args: PlainArguments): number | undefined {
  let found: number | undefined;
  let item = 0;
  const oracle = {
    see(value: bigint): bigint {
      if (value !== BigInt.asIntN(64, value) && value !== BigInt.asUintN(64, value)) found ??= item;
      // A launch that has overflowed is judged only if it does not fail, but its numbers must not grow without end.
      return BigInt.asIntN(4096, value);
    },
    f16round: (x: number): number => roundedTo("f16", x),
    begin(i: number): void {
      item = i;
    },
  };
  const thrown = (): void => {
    found ??= item;
  };
  const surroundings = {
    source: sourceOf(program, "oracle"),
    oracle,
    item: ATOMICS,
    teamArray: () => undefined,
    thrown,
  };
  withPlainData(declarationsOf(program.params), args, (plain) => execute(program, { ...surroundings, args: plain }));
  return found;
}

interface Launch {
  readonly args: PlainArguments;
  readonly expected: PlainArguments;
  readonly mayOverflow: boolean;
}

/** One launch of the rows in which nothing overflows, and some of a single row in which something does. */
function launchesOf(program: Program, seed: number): Launch[] {
  const random = new Choices(~seed);
  const scalars = randomRow(random);
  const launchOf = (rows: readonly Row[]): Launch & { culprit: number | undefined } => {
    const args = argumentsOf(rows, scalars);
    const expected = cloneArguments(args);
    const culprit = firstOverflow({ ...program, range: [rows.length] }, expected);
    return { args, expected, culprit, mayOverflow: culprit !== undefined };
  };
  const alone = Array.from({ length: ROWS }, () => randomRow(random)).map((row) => ({ row, ...launchOf([row]) }));
  const rows = alone.filter(({ mayOverflow }) => !mayOverflow).map(({ row }) => row);
  // A row may overflow only at another index.
  let together = launchOf(rows);
  while (together.culprit !== undefined) {
    rows.splice(together.culprit, 1);
    together = launchOf(rows);
  }
  return [together, ...alone.filter(({ mayOverflow }) => mayOverflow).slice(0, OVERFLOWING_ROWS)];
}

async function failureOn(subject: Subject, program: Program, launches: readonly Launch[]): Promise<string | undefined> {
  const range = program.range as number[];
  for (const { args, expected, mayOverflow } of launches) {
    const actual = cloneArguments(args);
    range[0] = (args.a as BigInt64Array).length;
    try {
      await subject.run(program, actual);
      same(actual, expected, "args");
    } catch (error) {
      if (mayOverflow && error instanceof OffloadError && error.code === "OVERFLOW") continue;
      return `${describeError(error)}\n${describeProgram({ ...program, args })}`;
    }
  }
  return undefined;
}

/** Runs one seed's program on each subject, which must give JavaScript's answer or, past 64 bits, `OVERFLOW`. */
export async function trySized(seed: number, subjects: readonly Subject[]): Promise<Verdict[]> {
  const program = generateSized(seed);
  const launches = launchesOf(program, seed);
  const compared = (launches[0].args.a as BigInt64Array).length > 0 ? "passed" : "checked";
  const verdicts: Verdict[] = [];
  for (const subject of subjects) {
    const start = performance.now();
    const skipped = subject.lacks(program, { metSubnormal: false } as Expectation) !== undefined;
    const failure = skipped ? undefined : await failureOn(subject, program, launches);
    const verdict = { subject: subject.name, milliseconds: performance.now() - start, least: leastCompared(subject) };
    if (failure)
      verdicts.push({ ...verdict, status: "failed", report: `Seed ${seed} on ${subject.name}: ${failure}\n` });
    else verdicts.push({ ...verdict, status: skipped ? "skipped" : compared });
  }
  return verdicts;
}

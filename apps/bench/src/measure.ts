/** A figure's median, between its first and third quartiles. */
export interface Spread {
  readonly median: number;
  readonly low: number;
  readonly high: number;
  readonly samples: number;
}

/** Runs the work that many times, and settles when it is all complete. */
export type Repeat = (times: number) => unknown;

export interface Effort {
  /** A sample is a batch that takes about this long, or one run if that takes longer. */
  readonly sampleMilliseconds: number;
  readonly samples: number;
  /** Slow work stops at this time, once it has {@link FEWEST_SAMPLES}. */
  readonly totalMilliseconds: number;
}

const FEWEST_SAMPLES = 3;
const LARGEST_BATCH = 2000;

export function spreadOf(values: readonly number[]): Spread {
  const sorted = values.toSorted((a, b) => a - b);
  const quantile = (fraction: number): number => {
    const position = (sorted.length - 1) * fraction;
    return (sorted[Math.floor(position)]! + sorted[Math.ceil(position)]!) / 2;
  };
  return { median: quantile(0.5), low: quantile(0.25), high: quantile(0.75), samples: sorted.length };
}

/** The wall-clock milliseconds for each of that many runs. */
export async function timeOf(repeat: Repeat, times = 1): Promise<number> {
  const start = performance.now();
  await repeat(times);
  return (performance.now() - start) / times;
}

/** The milliseconds for one run. The first runs, which compile and warm up, are not counted. */
export async function measure(repeat: Repeat, effort: Effort): Promise<Spread> {
  await repeat(1);
  const start = performance.now();
  let batch = 1;
  while (batch < LARGEST_BATCH) {
    const wanted = Math.min(LARGEST_BATCH, Math.floor(effort.sampleMilliseconds / (await timeOf(repeat, batch))));
    if (wanted <= 1.5 * batch) break;
    batch = wanted;
  }

  const times: number[] = [];
  const late = (): boolean => times.length >= FEWEST_SAMPLES && performance.now() - start > effort.totalMilliseconds;
  while (times.length < effort.samples && !late()) times.push(await timeOf(repeat, batch));
  return spreadOf(times);
}

/** For work that is complete when its call returns. */
export function inTurn(run: () => void): Repeat {
  return (times) => {
    for (let time = 0; time < times; time++) run();
  };
}

/** For work that is queued: only the last run is awaited. */
export function queued(submit: () => Promise<unknown>): Repeat {
  return (times) => {
    for (let time = 1; time < times; time++) submit();
    return submit();
  };
}

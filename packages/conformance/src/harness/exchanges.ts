/** Team and subgroup operations in plain JavaScript. A thread makes a request, which is answered once all have made theirs. */
import { fold, type ReduceOperator } from "./plain.ts";

const SUBGROUP = 32;

export interface Request {
  readonly value: unknown;
  /** `values` are those of the whole team, by thread. */
  answer(values: readonly unknown[]): unknown;
}

export type Fold = (op: ReduceOperator, values: readonly unknown[]) => unknown;

const foldNumbers: Fold = (op, values) => fold(op, values as number[]);

/** The work item's operations, each of which gives what `ask` makes of its request. */
export function exchangesOf<T>(thread: number, ask: (request: Request) => T, total = foldNumbers) {
  const lane = thread % SUBGROUP;
  const first = thread - lane;
  const over = (start: number, end: number) => (op: ReduceOperator, value: unknown) =>
    ask({ value, answer: (values) => total(op, values.slice(start, end)) });
  const reduce = over(first, first + SUBGROUP);
  return {
    teamReduce: over(0, Infinity),
    teamScan: over(0, thread + 1),
    subgroup: {
      size: SUBGROUP,
      lane,
      reduce,
      any: (value: unknown) => reduce("||", value),
      all: (value: unknown) => reduce("&&", value),
      shuffle: (value: unknown, from: number) =>
        ask({ value, answer: (values) => values[first + (from & (SUBGROUP - 1))] ?? value }),
    },
  };
}

export function answerAll(requests: readonly Request[]): unknown[] {
  const values = requests.map(({ value }) => value);
  return requests.map((request) => request.answer(values));
}

/** Runs a team whose threads have no effects. Each round replays every thread, as far as its first unanswered request. */
export function replayTeam<T>(size: number, run: (thread: number, exchanges: object) => T): T[] {
  const answers: unknown[][] = [];
  for (;;) {
    const requests: Request[] = [];
    const results = Array.from({ length: size }, (_, thread) => {
      let asked = 0;
      const ask = (request: Request): unknown => {
        if (asked < answers.length) return answers[asked++][thread];
        requests.push(request);
        throw request;
      };
      try {
        return run(thread, exchangesOf(thread, ask));
      } catch (thrown) {
        if (thrown !== requests[thread]) throw thrown;
        return undefined;
      }
    });
    if (requests.length === 0) return results as T[];
    answers.push(answerAll(requests));
  }
}

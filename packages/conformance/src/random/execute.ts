import { answerAll, exchangesOf, type Fold, type Request } from "../harness/exchanges.ts";
import { randomOf, withRandom } from "../harness/philox.ts";
import { forEachIndex } from "../harness/plain.ts";
import { type Extents, type Program, seedOf } from "./program.ts";

/** How a program that runs as JavaScript meets its surroundings. */
export interface Surroundings {
  /** From `sourceOf`. */
  readonly source: string;
  readonly args: object;
  readonly oracle?: object;
  /** Members of every work item. */
  readonly item: object;
  /** Combines what threads exchange, if those are not plain numbers. */
  readonly fold?: Fold;
  teamArray(type: never, length: number): unknown;
  thrown(error: unknown): void;
}

/** It yields nothing at a barrier. */
type Body = (args: object, item: object) => Generator<Request | undefined, unknown, unknown>;

interface Thread {
  readonly steps: ReturnType<Body>;
  /** Its places in its team, and among all the work items. */
  readonly number: number;
  readonly item: number;
  readonly random: (() => number) | undefined;
}

function axes([x, y = 1, z = 1]: Extents): { x: number; y: number; z: number } {
  return { x, y, z };
}

/**
 * Runs the work items one at a time, and a team's threads in turn from one meeting to the next. Gives what each work item
 * returned, in their order.
 */
export function execute(program: Program, surroundings: Surroundings): unknown[] {
  const { range, options, real } = program;
  const { source, args, oracle, item, fold } = surroundings;
  const body: Body = new Function("kernel", "helper", "o", source)(
    (_: unknown, generator: Body) => generator,
    (fn: unknown) => fn,
    oracle,
  );
  const draws = source.includes("Math.random");
  const randomAt = (place: number): Thread["random"] => (draws ? randomOf(seedOf(program), place, real!) : undefined);
  const returned: unknown[] = [];

  function run(team: readonly Thread[]): void {
    for (let [running, answers] = [team, [] as unknown[]]; running.length > 0; ) {
      const requests: Request[] = [];
      running = running.filter(({ steps, number, item, random }) => {
        try {
          const next = () => steps.next(answers[number]);
          const { done, value } = random ? withRandom(random, next) : next();
          if (done) returned[item] = value;
          else if (value) requests[number] = value;
          return !done;
        } catch (error) {
          surroundings.thrown(error);
          return false;
        }
      });
      answers = answerAll(requests);
    }
  }

  function threadsOf(teamAt: Extents, size: ReturnType<typeof axes>): Thread[] {
    const [team, teams] = [axes(teamAt), axes(range)];
    const first = ((team.z * teams.y + team.y) * teams.x + team.x) * size.x * size.y * size.z;
    const [arrays, threads]: [unknown[], Thread[]] = [[], []];
    forEachIndex([size.z, size.y, size.x], (z, y, x) => {
      let declared = 0;
      const shared = (type: never, length: number): unknown => {
        arrays[declared] ??= surroundings.teamArray(type, length);
        return arrays[declared++];
      };
      const number = threads.length;
      const exchanges = exchangesOf(number, (request) => request, fold);
      const row = (team.z * size.z + z) * teams.y * size.y + team.y * size.y + y;
      threads.push({
        steps: body(args, { ...item, ...exchanges, team, teams, thread: { x, y, z }, shared }),
        number,
        item: first + number,
        random: randomAt((row * teams.x + team.x) * size.x + x),
      });
    });
    return threads;
  }

  const loopItem = { ...item };
  let count = 0;
  forEachIndex(range, (i, j, k) => {
    if (options.threads) return run(threadsOf([i, j, k], axes(options.threads)));
    const steps = body(args, Object.assign(loopItem, { i, j, k }));
    run([{ steps, number: 0, item: count, random: randomAt(count++) }]);
  });
  return returned;
}

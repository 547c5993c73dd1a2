import { forEachIndex } from "../harness/plain.ts";
import type { Extents, Program } from "./program.ts";

/** How a program that runs as JavaScript meets its surroundings. */
export interface Surroundings {
  /** From `sourceOf`. */
  readonly source: string;
  readonly args: object;
  readonly oracle?: object;
  /** Members of every work item. */
  readonly item: object;
  teamArray(type: never, length: number): unknown;
  thrown(error: unknown): void;
}

type Body = (args: object, item: object) => Generator<undefined, unknown>;

function axes([x, y = 1, z = 1]: Extents): { x: number; y: number; z: number } {
  return { x, y, z };
}

/** Runs the work items one at a time, and a team's threads in turn from barrier to barrier. Gives what each returned. */
export function execute({ range, options: { threads } }: Program, surroundings: Surroundings): unknown[] {
  const { source, args, oracle, item } = surroundings;
  const body: Body = new Function("kernel", "helper", "o", source)(
    (_: unknown, generator: Body) => generator,
    (fn: unknown) => fn,
    oracle,
  );
  const returned: unknown[] = [];
  const goesOn = (thread: ReturnType<Body>): boolean => {
    try {
      const { done, value } = thread.next();
      if (done && value !== undefined) returned.push(value);
      return !done;
    } catch (error) {
      surroundings.thrown(error);
      return false;
    }
  };
  const loopItem = { ...item };
  forEachIndex(range, (i, j, k) => {
    if (!threads) return void goesOn(body(args, Object.assign(loopItem, { i, j, k })));
    const arrays: unknown[] = [];
    let running: ReturnType<Body>[] = [];
    forEachIndex(threads, (x, y, z) => {
      let declared = 0;
      const shared = (type: never, length: number): unknown => {
        arrays[declared] ??= surroundings.teamArray(type, length);
        return arrays[declared++];
      };
      running.push(body(args, { ...item, team: axes([i, j, k]), teams: axes(range), thread: { x, y, z }, shared }));
    });
    while (running.length > 0) running = running.filter(goesOn);
  });
  return returned;
}

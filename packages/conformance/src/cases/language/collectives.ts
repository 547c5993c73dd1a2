import type { TeamItem } from "@offload-ts/compiler";
import { type Case, test, testIf, topic } from "../../harness/case.ts";
import { everyElement, rejects, same } from "../../harness/check.ts";
import { f32s, i32s, scattered } from "../../harness/data.ts";
import { replayTeam } from "../../harness/exchanges.ts";
import { compiler, f64, ieee, team, teamMemory } from "../../harness/needs.ts";
import { kernel, type Trial } from "../../harness/trial.ts";

/** Gives `put` any number of results, each of which f32 holds exactly. `n` is the thread's own number from the data. */
type Formulas = (put: (result: number | boolean) => void, n: number, item: TeamItem) => void;

const TEAMS = 2;

async function agrees(
  { device }: Trial,
  threads: readonly [number, number, number],
  datum: (index: number) => number,
  formulas: Formulas,
  real: "f32" | "f64" = "f32",
): Promise<void> {
  const size = threads[0] * threads[1] * threads[2];
  const x = i32s(TEAMS * size, datum);
  const rows = Array.from({ length: TEAMS }, (_, which) =>
    replayTeam(size, (thread, item) => {
      const row: number[] = [];
      formulas((result) => void row.push(Number(result)), x[which * size + thread], item as TeamItem);
      return row;
    }),
  ).flat();
  const tabulate = kernel(
    { x: "i32[]", y: "f32[]" },
    ({ x, y }, item) => {
      const { team, thread, threads } = item;
      const at = ((team.x * threads.z + thread.z) * threads.y + thread.y) * threads.x + thread.x;
      let column = 0;
      const put = (result: number | boolean): void => {
        y[column++ * x.length + at] = Number(result);
      };
      formulas(put, x[at], item);
    },
    { threads, real, uses: () => [formulas] },
  );
  const y = f32s(x.length * rows[0].length);
  await device.run(tabulate, { teams: [TEAMS] }, { x, y });
  for (const column of rows[0].keys()) {
    const expected = rows.map((row) => row[column]);
    same(y.subarray(column * x.length, (column + 1) * x.length), expected, `put number ${column + 1}`);
  }
}

const eachKind: Formulas = (put, n, { teamReduce, teamScan, subgroup }) => {
  put(subgroup.size * 100 + subgroup.lane);
  put(teamReduce("+", n));
  put(teamScan("+", n));
  put(teamReduce("max", Math.fround(n) / 4));
  put(subgroup.reduce("min", n));
  put(subgroup.reduce("+", Math.fround(n)));
  put(subgroup.shuffle(n, n));
  put(subgroup.any(n > 950));
  put(subgroup.all(n > -950));
};

function inTeamsOf(x: number, y = 1, z = 1): Case {
  return testIf([team(x, y, z)], `each kind, in teams of ${x} x ${y} x ${z}`, (t) =>
    agrees(t, [x, y, z], scattered(-999, 999), eachKind),
  );
}

export const collectives = topic(
  "team and subgroup operations",
  [compiler, team(72), teamMemory(16384)],
  [
    inTeamsOf(1),
    inTeamsOf(5, 2, 2),
    inTeamsOf(35, 2),
    inTeamsOf(1000),

    test("every operator, and each type of value", (t) =>
      agrees(t, [72, 1, 1], scattered(-(2 ** 31), 2 ** 31 - 1), (put, n, { teamReduce, teamScan, subgroup }) => {
        put(teamReduce("+", n * 1000) % 65521);
        put(teamScan("+", n) >> 12);
        put(teamScan("*", n % 11 === 0 ? -2 : 1));
        put(teamScan("min", n) % 65521);
        put(subgroup.reduce("max", n >>> 0) % 65521);
        put(teamReduce("min", n > 0 ? n : Infinity) % 65521);
        put(subgroup.reduce("&", n | 0xfff0) & 0xffff);
        put(teamScan("|", 1 << (n & 15)));
        put(teamReduce("^", n) >> 16);
        put(teamScan("&&", n % 40));
        put(teamReduce("||", n % 90 === 0));
        put(teamReduce("+", n > 0));
        put(subgroup.shuffle(n * 1000, subgroup.lane - 1) % 65521);
        put(subgroup.shuffle(n > 0, subgroup.lane + 3));
        put(subgroup.shuffle((n % 2) * 0, 0));
      })),

    test("a team's total may decide whether it goes on", (t) =>
      agrees(t, [40, 1, 1], scattered(0, 60), (put, n, { teamReduce, teamScan }) => {
        let [left, rounds] = [n, 0];
        while (teamReduce("||", left > 0)) {
          left >>= 1;
          rounds += teamScan("max", left & 1);
        }
        put(rounds);
      })),

    testIf([ieee], "min and max pass NaN on, and tell the zeros apart", (t) =>
      agrees(t, [64, 1, 1], scattered(0, 50), (put, n, { teamReduce, teamScan }) => {
        const x = Math.fround(n);
        put(teamScan("max", (x * x) / x));
        put(teamReduce("min", (x - 3) * 0));
      }),
    ),

    testIf([f64], "in an f64 kernel, reals keep their bits and a whole sum rounds past 2^53", (t) => {
      const formulas: Formulas = (put, n, { teamReduce, teamScan }) => {
        put((teamScan("+", 1 + n * 2 ** -40) % 1) * 2 ** 40);
        put(teamReduce("+", n * 2 ** 46) / 2 ** 46);
      };
      return agrees(t, [40, 1, 1], scattered(1, 99), formulas, "f64");
    }),

    test("in an f32 kernel, a whole sum past 2^53 is OVERFLOW", async ({ device }) => {
      const sum = kernel({ n: "i32" }, ({ n }, { teamReduce }) => teamReduce("+", n * 2 ** 40), {
        threads: [64],
        reduce: "max",
      });
      same(await device.run(sum, { teams: [3] }, { n: 127 }), 127 * 2 ** 46);
      await rejects(device.run(sum, { teams: [3] }, { n: 129 }), "OVERFLOW");
    }),

    test("no thread gets a total that lacks the share of one that failed", async ({ device }) => {
      const gather = kernel(
        { at: "i32[]", y: "i32[]" },
        ({ at, y }, { thread, teamReduce }) => {
          y[thread.x] = teamReduce("+", at[at[thread.x]] & 1);
        },
        { threads: [64] },
      );
      const y = device.from(i32s(64, () => -1));
      const at = i32s(64, (i) => (i === 40 ? 64 : 1));
      await rejects(device.run(gather, { teams: [1] }, { at, y }), "BOUNDS");
      everyElement(await y.read(), -1, "y");
    }),
  ],
);

import type { TeamItem } from "@offload-ts/compiler";
import { test, testIf, topic } from "../../harness/case.ts";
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

const eachOperatorAndType: Formulas = (put, n, { teamReduce, teamScan, subgroup }) => {
  put(teamReduce("+", n * 1000) % 65521);
  put(teamScan("+", n) >> 12);
  put(teamScan("*", n % 11 === 0 ? -2 : 1));
  put(subgroup.reduce("max", n >>> 0) % 65521);
  put(teamReduce("min", n > 0 ? n : Infinity) % 65521);
  put(subgroup.reduce("&", n | 0xfff0) & 0xffff);
  put(teamScan("|", 1 << (n & 15)));
  put(teamReduce("^", n) >> 16);
  put(teamScan("&&", n % 40));
  put(subgroup.shuffle(n > 0, subgroup.lane + 3));
  put(subgroup.shuffle((n % 2) * 0, 0));
  put(subgroup.shuffle(BigInt(n) * BigInt(n >>> 1), subgroup.lane - 1) < BigInt(n) * BigInt(1e9));
  // A team's total may decide whether it goes on.
  let [left, rounds] = [n & 63, 0];
  while (teamReduce("||", left > 0)) {
    left >>= 1;
    rounds += teamScan("max", left & 1);
  }
  put(rounds);
};

export const collectives = topic(
  "team and subgroup operations",
  [compiler, team(70), teamMemory(16384)],
  [
    test("each kind, in a team smaller than a subgroup", (t) => agrees(t, [5, 2, 2], scattered(-999, 999), eachKind)),

    testIf([team(1000)], "each kind, in a large team", (t) =>
      agrees(t, [t.size(1000, 290), 1, 1], scattered(-999, 999), eachKind),
    ),

    test("every operator and type of value, in a team whose last subgroup is short", (t) =>
      agrees(t, [35, 2, 1], scattered(-(2 ** 31), 2 ** 31 - 1), eachOperatorAndType)),

    testIf([f64, ieee], "in f64, reals keep their bits, NaN and -0, and a whole sum rounds past 2^53", (t) => {
      const formulas: Formulas = (put, n, { teamReduce, teamScan }) => {
        put((teamScan("+", 1 + n * 2 ** -40) % 1) * 2 ** 40);
        put(teamReduce("+", n * 2 ** 46) / 2 ** 46);
        put(teamScan("max", (n * 0.5) / (n * 0.25)));
        put(teamReduce("min", (n - 3.5) * 0));
      };
      return agrees(t, [64, 1, 1], scattered(0, 50), formulas, "f64");
    }),

    test("a whole sum past 2^53 is OVERFLOW in f32, and no thread gets a total that lacks a failed one's share", async (t) => {
      const gather = kernel(
        { at: "i32[]", y: "f32[]" },
        ({ at, y }, { thread, teamReduce }) => {
          y[thread.x] = teamReduce("+", at[at[thread.x] & 127] * 2 ** 20);
        },
        { threads: [64] },
      );
      const y = t.device.from(f32s(64, () => -1));
      const run = (element: (i: number) => number) =>
        t.device.run(gather, { teams: [1] }, { at: i32s(64, element), y });
      await rejects(
        run((i) => (i === 40 ? 64 : 1)),
        "BOUNDS",
      );
      everyElement(await y.read(), -1, "y");
      await rejects(
        run(() => 2 ** 27 + 128),
        "OVERFLOW",
      );
      await run(() => 2 ** 26);
      everyElement(await y.read(), 2 ** 52, "y");
    }),
  ],
);

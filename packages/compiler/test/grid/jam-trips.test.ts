import { expect, it } from "vitest";
import { jamTrips } from "../../src/passes/jam-trips.ts";
import { fromText } from "../support/text.ts";
import { bothWays, specialise } from "./support.ts";

const PARAMS = { rows: "f32[]", table: "f32[]", scores: "f32[]", best: "i32[]", m: "i32", n: "i32" };
const SCORE = "let s = 0; for (let k = 0; k < n; k++) s += rows[i * n + k] * table[p * n + k];";

function launch(trip, m) {
  const made = fromText(PARAMS, `let at = 0, least = Infinity; for (let p = 0; p < m; p++) { ${trip} } best[i] = at;`);
  const filled = (length) => Float32Array.from({ length }, (_, at) => Math.sin(at));
  const args = { rows: filled(35), table: filled(7 * m), scores: filled(5 * m), best: new Int32Array(5), m, n: 7 };
  return [made, 5, args];
}

it.each([
  ["an argmin", `${SCORE} if (s < least) { least = s; at = p; }`, true],
  ["a store of each score", `${SCORE} scores[i * m + p] = s;`, true],
  ["a search that stops early", `${SCORE} if (s > 3) break; at = p;`, false],
  ["a sum whose terms need the last trip", `${SCORE.replace("+= ", "+= at * ")} at = s > 0 ? 1 : 2;`, false],
  ["a row that the trips write", `${SCORE} rows[i * n] = s;`, false],
  ["trips that share no load", `${SCORE.replace("rows[i * n + k]", "i")} scores[i * m + p] = s;`, false],
])("jams the trips of %s only if it may, and changes no bit", (_, trip, isJammed) => {
  const { ir } = specialise(...launch(trip, 19)).program;
  expect(jamTrips(ir, { factor: 4, budget: 1000 }).nextId > ir.nextId).toBe(isJammed);
  for (const m of [3, 16, 19]) {
    const { grid, plain } = bothWays(...launch(trip, m));
    expect(grid).toEqual(plain);
  }
});

it.each([1, 5, 100, 3000])("replicas of %i bins of reals lose no update", (bins) => {
  const made = fromText({ sums: "f32[]", keys: "i32[]" }, "sums[keys[i]] += i & 3;");
  const keys = Int32Array.from({ length: 200 }, (_, at) => (at * 37) % bins);
  const { grid, plain, teamArrays } = bothWays(made, 200, { sums: new Float32Array(bins).fill(1), keys });
  expect([grid, teamArrays]).toEqual([plain, [2048]]);
});

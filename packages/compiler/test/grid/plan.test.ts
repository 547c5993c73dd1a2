import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { GRID_SCALARS, planGrid } from "../../src/grid/plan.ts";

const CUDA = { kind: "tiles", threads: 256, items: 4, reduces: false, subgroupWidth: 32 } as const;
const maxTeams = [2 ** 31 - 1, 65535, 65535] as const;

function plan(range, options = {}) {
  const layout = { ...CUDA, maxTeams, rank: range.length, ...options };
  const { teams, scalars } = planGrid(layout, [range[0], range[1] ?? 1, range[2] ?? 1], 1056);
  return { teams, ...Object.fromEntries(GRID_SCALARS.map((name, at) => [name, scalars[at]])) };
}

describe("planGrid", () => {
  it("gives a thread several items only when the device stays full", () => {
    expect(plan([2 ** 26])).toMatchObject({ teams: [2 ** 16, 1, 1], itemShift: 2 });
    expect(plan([16384])).toMatchObject({ teams: [64, 1, 1], itemShift: 0 });
  });

  it("makes rows as wide as a subgroup where the range allows", () => {
    expect(plan([4096, 4096]).shiftX).toBe(5);
    expect(plan([1000, 1000, 1000]).shiftX).toBeGreaterThanOrEqual(5);
  });

  it.each([[[1e6, 1]], [[1e6, 3]], [[1, 1e6]], [[3, 1e6]], [[1e6, 2, 2]], [[2, 1e6, 1]], [[1e5, 33]]])(
    "keeps most threads busy on %j",
    (range) => {
      const { tiles, itemShift } = plan(range);
      expect(range.reduce((a, b) => a * b) / (tiles * (256 << itemShift))).toBeGreaterThan(0.5);
    },
  );

  it("launches no more teams than run at once for a reduction", () => {
    expect(plan([2 ** 32 - 1], { reduces: true }).teams).toEqual([1056, 1, 1]);
    expect(planGrid({ kind: "folded" }, [2 ** 20, 65535, 1], 10).teams).toEqual([40, 1, 1]);
  });

  it("covers any range within the limits, and divides every tile number exactly", () => {
    const extent = fc
      .integer({ min: 0, max: 31 })
      .chain((bits) => fc.integer({ min: 2 ** bits, max: 2 ** (bits + 1) - 1 }));
    const ranges = fc.array(extent, { minLength: 1, maxLength: 3 }).filter((r) => r.reduce((a, b) => a * b) <= 2 ** 36);
    const property = fc.property(ranges, (range) => {
      const { teams, tiles, tilesX, magicX, magicShiftX } = plan(range, { maxTeams: [65535, 65535, 65535] });
      expect(Math.max(...teams)).toBeLessThanOrEqual(65535);
      expect(teams[0] * teams[1] * teams[2]).toBeGreaterThanOrEqual(tiles);
      for (const n of [tilesX - 1, Math.min(tilesX, tiles - 1), tiles - 1]) {
        const high = Number((BigInt(n) * BigInt(magicX)) >> 32n);
        expect((high + n) >>> magicShiftX).toBe(Math.floor(n / tilesX));
      }
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

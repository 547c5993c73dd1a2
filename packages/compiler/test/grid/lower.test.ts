import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { kernel } from "../../src/index.ts";
import { bothWays } from "./support.ts";

const counting = (Type, length) => Type.from({ length }, (_, i) => (i * 7) % 23);

function agree(made, range, args, options?) {
  const outcome = bothWays(made, range, args, options);
  expect(outcome.grid).toEqual(outcome.plain);
  return outcome;
}

describe("a loop kernel on a grid", () => {
  it("runs each item of any range once", () => {
    const params = { seen: "i32[]", b: "i32", c: "i32" } as const;
    const visits = [
      kernel(params, ({ seen }, { i }) => seen[i]++),
      kernel(params, ({ seen, b }, { i, j }) => seen[i * b + j]++),
      kernel(params, ({ seen, b, c }, { i, j, k }) => seen[(i * b + j) * c + k]++),
    ];
    const ranges = fc.array(fc.integer({ min: 1, max: 21 }), { minLength: 1, maxLength: 3 });
    const property = fc.property(ranges, (range) => {
      const [a, b = 1, c = 1] = range;
      const { grid } = bothWays(visits[range.length - 1], range, { seen: new Int32Array(a * b * c), b, c });
      expect(grid.args[0]).toEqual(new Int32Array(a * b * c).fill(1));
    });
    fc.assert(property, { seed: 2, numRuns: 80 });
  });

  it.each([
    ["f32[]", Float32Array, 4],
    ["f64[]", Float64Array, 2],
    ["u8[]", Uint8Array, 4],
  ])("joins neighbouring accesses of %s, and handles the tail", (type, Type, width) => {
    const add = kernel({ x: type, y: type }, ({ x, y }, { i }) => {
      y[i] += x[i + 4];
    });
    for (const n of [1, 64, 255, 258]) {
      expect(agree(add, n, { x: counting(Type, n + 4), y: counting(Type, n) }).widest).toBe(width);
    }
  });

  it("lets all items leave a loop from a round in which they could have parted", () => {
    const climb = kernel({ x: "i32[]", n: "i32" }, ({ x, n }, { i }) => {
      let value = x[i];
      for (let round = 0; ; round++) {
        if (round > 3) break;
        if (n > 1 && round > 0) {
          if (value > 9) continue;
          value++;
        }
        value *= 2;
      }
      x[i] = value;
    });
    agree(climb, 300, { x: counting(Int32Array, 300), n: 2 });
  });

  it("joins nothing that may be misaligned", () => {
    const args = { x: counting(Float32Array, 301), y: new Float32Array(300) };
    const shifted = kernel({ x: "f32[]", y: "f32[]" }, ({ x, y }, { i }) => {
      y[i] = x[i + 1];
    });
    const plain = kernel({ x: "f32[]", y: "f32[]" }, ({ x, y }, { i }) => {
      y[i] = x[i];
    });
    expect(agree(shifted, 300, args)).toMatchObject({ widest: 1, items: 4 });
    expect(agree(plain, 300, args, { aligned: false })).toMatchObject({ widest: 1, items: 4 });
  });

  it("runs a stencil's items side by side, and starts again at its edges", () => {
    const stencil = kernel({ u: "f32[]", v: "f32[]", n: "i32" }, ({ u, v, n }, { i, j }) => {
      if (i === 0 || j === 0 || i === n - 1 || j === n - 1) return;
      const at = i * n + j;
      v[at] += u[at - 1] + u[at + 1] + u[at - n] + u[at + n];
    });
    for (const n of [32, 37]) {
      expect(agree(stencil, [n, n], { u: counting(Float32Array, n * n), v: new Float32Array(n * n), n }).items).toBe(4);
    }
  });

  it("never starts again after a write", () => {
    const late = kernel({ x: "i32[]", y: "i32[]" }, ({ x, y }, { i }) => {
      for (let round = 0; round < 3; round++) {
        if (i > 101 + round) y[i] += x[i];
        x[i] += 1;
      }
    });
    expect(agree(late, 300, { x: counting(Int32Array, 300), y: new Int32Array(300) }).items).toBe(4);
  });

  it("shares a loop that all items run alike, with branches of their own inside", () => {
    const product = kernel({ a: "i32[]", c: "i32[]", hits: "i32[]", n: "i32" }, ({ a, c, hits, n }, item) => {
      let sum = 0;
      for (let k = 0; k < n; k++) {
        const term = Math.imul(a[item.i * n + k], a[k * n + item.j]);
        if (term > 300) item.atomicAdd(hits, k, 1);
        sum = (sum + term) | 0;
      }
      c[item.i * n + item.j] = sum;
    });
    const args = { a: counting(Int32Array, 361), c: new Int32Array(361), hits: new Int32Array(19), n: 19 };
    expect(agree(product, [19, 19], args).items).toBe(4);
  });

  it("gives a thread one item when loops are uneven", () => {
    const collatz = kernel({ x: "i32[]" }, ({ x }, { i }) => {
      let steps = 0;
      for (let value = x[i] + 1; value > 1; steps++) value = value & 1 ? (3 * value + 1) | 0 : value >> 1;
      x[i] = steps;
    });
    expect(agree(collatz, 200, { x: counting(Int32Array, 200) }).items).toBe(1);
  });

  it("keeps the check of every item", () => {
    const gather = kernel({ at: "i32[]", x: "f32[]", y: "f32[]" }, ({ at, x, y }, { i }) => {
      y[i] = x[at[i]];
    });
    const args = { at: counting(Int32Array, 200), x: counting(Float32Array, 23), y: new Float32Array(200) };
    expect(agree(gather, 200, args).grid.faulted).toBe(false);
    for (const bad of [0, 61, 62, 63, 199]) {
      expect(agree(gather, 200, { ...args, at: args.at.with(bad, 23) }).grid.faulted).toBe(true);
    }
  });
});

describe("wide accesses", () => {
  const blur = kernel({ u: "f32[]", v: "f32[]", n: "i32" }, ({ u, v, n }, { i, j }) => {
    if (j === 0 || j === n - 1) return;
    v[i * n + j] = u[i * n + j - 1] + u[i * n + j] + u[i * n + j + 1];
  });

  it("reach along rows only while those are a multiple of 4 long", () => {
    for (const [n, widest] of [
      [64, 4],
      [66, 1],
      [68, 4],
    ]) {
      expect(agree(blur, [9, n], { u: counting(Float32Array, 9 * n), v: new Float32Array(9 * n), n }).widest).toBe(
        widest,
      );
    }
  });

  it("join the channels of a pixel, in place", () => {
    const shift = kernel({ p: "u8[]" }, ({ p }, { i }) => {
      p[4 * i] = p[4 * i + 1];
      p[4 * i + 1] = p[4 * i + 2];
      p[4 * i + 2] = p[4 * i + 3];
      p[4 * i + 3] = 255;
    });
    expect(agree(shift, 70, { p: counting(Uint8Array, 280) }).widest).toBe(4);
    expect(agree(shift, 70, { p: counting(Uint8Array, 280) }, { aligned: false }).widest).toBe(1);
  });

  it("read a filter's pixels in words, away from its clamped edges", () => {
    const sharpen = kernel({ from: "u8[]", to: "u8[]", n: "i32" }, ({ from, to, n }, { i, j }) => {
      for (let colour = 0; colour < 3; colour++) {
        let sum = 0;
        for (let by = -1; by <= 1; by++)
          sum += from[3 * (i * n + Math.min(Math.max(j + by, 0), n - 1)) + colour] * (by + 2);
        to[3 * (i * n + j) + colour] = sum;
      }
    });
    for (const n of [64, 67])
      expect(agree(sharpen, [5, n], { from: counting(Uint8Array, 15 * n), to: new Uint8Array(15 * n), n }).widest).toBe(
        n === 64 ? 4 : 1,
      );
  });

  it("keep the order of accesses that may meet", () => {
    const chain = kernel({ p: "i32[]", at: "i32" }, ({ p, at }, { i }) => {
      p[4 * i] = p[4 * i + 3] + 1;
      p[4 * i + 1] = p[4 * i] + 1;
      p[4 * i + 2] = p[4 * i + at] + p[4 * i + 2];
      p[4 * i + 3] = p[4 * i + 1] + p[4 * i + 2];
      p[4 * i] = 7;
    });
    for (const at of [0, 1, 2, 3]) agree(chain, 70, { p: counting(Int32Array, 280), at });
  });

  it("join the rounds of a loop, and leave the last ones single", () => {
    const sum = kernel({ x: "i32[]", y: "i32[]", n: "i32" }, ({ x, y, n }, { i }) => {
      let total = i;
      for (let k = 0; k < n; k++) total = (Math.imul(total, 3) + x[k]) | 0;
      y[3 * i] = total;
    });
    for (const n of [7, 8, 19])
      expect(agree(sum, 9, { x: counting(Int32Array, n), y: new Int32Array(27), n }).widest).toBe(4);
  });
});

describe("a loop whose loads go first", () => {
  const rows = kernel({ y: "i32[]", starts: "i32[]", at: "i32[]", x: "i32[]" }, ({ y, starts, at, x }, { i }) => {
    let sum = 0;
    for (let k = starts[i]; k < starts[i + 1]; k++) {
      if (at[k] < 0) break;
      sum = (sum + x[at[k]]) | 0;
    }
    y[i] = sum;
  });
  const args = {
    y: new Int32Array(5),
    starts: Int32Array.of(0, 0, 3, 11, 30, 31),
    at: counting(Int32Array, 31),
    x: counting(Int32Array, 23),
  };

  it("ends with each row, and at a break before a bad index", () => {
    expect(agree(rows, 5, args).grid.faulted).toBe(false);
    expect(agree(rows, 5, { ...args, at: args.at.with(13, -1).with(14, 999) }).grid.faulted).toBe(false);
  });

  it("keeps the check of every round", () => {
    for (const bad of [0, 10, 14, 29])
      expect(agree(rows, 5, { ...args, at: args.at.with(bad, 23) }).grid.faulted).toBe(true);
    expect(agree(rows, 5, { ...args, starts: args.starts.with(5, 32) }).grid.faulted).toBe(true);
  });
});

describe("an array that is only accumulated into", () => {
  it("is summed in team memory if it holds reals, unless arithmetic is strict", () => {
    for (const [arithmetic, teamArrays] of [
      [undefined, [256]],
      ["strict", []],
    ]) {
      const scatter = kernel(
        { sums: "f32[]", keys: "u8[]" },
        ({ sums, keys }, { i }) => {
          sums[keys[i]] += keys[i] / 4;
        },
        { arithmetic },
      );
      expect(
        agree(scatter, 300, { sums: new Float32Array(256).fill(-0), keys: counting(Uint8Array, 300) }).teamArrays,
      ).toEqual(teamArrays);
    }
  });

  it("is counted in team memory, and past that in place", () => {
    const tally = kernel(
      { bins: "u32[]", least: "i32[]", x: "i32[]", bytes: "u8[]" },
      (args, { i, atomicAdd, atomicMin }) => {
        atomicAdd(args.bins, args.x[i] * 100, 2);
        atomicMin(args.least, args.bytes[i], i - 50);
      },
    );
    const [x, bytes] = [counting(Int32Array, 300), counting(Uint8Array, 300)];
    const args = { bins: counting(Uint32Array, 2300), least: new Int32Array(23).fill(-40), x, bytes };
    expect(agree(tally, 300, args).teamArrays).toEqual([1024, 256]);
    expect(agree(tally, 300, { ...args, least: new Int32Array(22) }).grid.faulted).toBe(true);
  });
});

describe("reductions on a grid", () => {
  const sum = kernel({ x: "f32[]" }, ({ x }, { i }) => x[i], { reduce: "+" });
  const total = (x) => bothWays(sum, x.length, { x }, { residentTeams: 1 }).grid.result;

  it("does not stall on a long run in one thread", () => {
    expect(total(new Float32Array(400_000).fill(0.1)) / 40_000).toBeCloseTo(1, 6);
  });

  it.each([
    [[Infinity], Infinity],
    [[-Infinity, 1], -Infinity],
    [[Infinity, -Infinity], NaN],
    [[NaN], NaN],
    [[3e38, 3e38], Infinity],
  ])("sums %j among ordinary values", (special, expected) => {
    const x = new Float32Array(500).fill(1.5);
    for (const [position, value] of special.entries()) x[32 * position] = value;
    expect(total(x)).toBe(expected);
  });

  it("keeps the identity for items that return nothing, in a record", () => {
    const stats = kernel(
      { x: "i32[]" },
      ({ x }, { i, j }) => {
        const value = x[i * 40 + j];
        if (value === 0) return;
        return { least: value, most: -value, sum: value, bits: value };
      },
      { reduce: { least: "min", most: "max", sum: "+", bits: "^" } },
    );
    expect(agree(stats, [9, 40], { x: counting(Int32Array, 360) }).grid.result).toMatchObject({ least: 1, most: -1 });
  });

  it("folds a team kernel's teams, and their team arrays, into a few", () => {
    const mirrored = kernel(
      { x: "i32[]" },
      ({ x }, { team, teams, thread, shared, barrier }) => {
        const row = shared("i32", 3);
        const number = (team.z * teams.y + team.y) * teams.x + team.x;
        row[thread.x] = x[number * 3 + thread.x];
        barrier();
        return row[2 - thread.x] * (number + thread.x);
      },
      { threads: [3], reduce: "+" },
    );
    expect(agree(mirrored, { teams: [11, 3, 2] }, { x: counting(Int32Array, 198) }).grid.result).toBeGreaterThan(0);
    agree(mirrored, { teams: [2, 3, 11] }, { x: counting(Int32Array, 198) });
  });
});

import { type Case, test, testIf, topic } from "../../harness/case.ts";
import { ok, rejects, same } from "../../harness/check.ts";
import { f32s, i32s, scattered, u8s } from "../../harness/data.ts";
import { compiler, hasIeeeReals, team, wideAtomics } from "../../harness/needs.ts";
import { kernel, type Trial } from "../../harness/trial.ts";
import { printedBy } from "./logging.ts";

const TOP = 1n << 63n;
const MASK = (1n << 64n) - 1n;
const SMALL = [
  0n,
  1n,
  2n,
  7n,
  63n,
  64n,
  70n,
  0xffffffffn,
  0x100000000n,
  (1n << 53n) + 1n,
  0x123456789abcdef1n,
  TOP - 1n,
];
const EDGES = {
  i64: [...SMALL, ...SMALL.slice(1).map((value) => -value), -TOP],
  u64: [...SMALL, TOP, TOP + 1025n, 0xfedcba9876543210n, MASK - 1n, MASK],
};
const CLASSES = { i64: BigInt64Array, u64: BigUint64Array };

type Kind = keyof typeof EDGES;

/** Gives `put` any number of results, up to `COLUMNS`, for one pair of operands. */
type Formulas = (put: (result: bigint | boolean) => void, a: bigint, b: bigint) => void;

const COLUMNS = 28;

/** Runs the formulas on every pair of edge values that `takes`, and expects plain JavaScript's low 64 bits. */
function tabulated(t: Trial, [left, right]: Kind[], formulas: Formulas, takes = (_a: bigint, _b: bigint) => true) {
  const tabulate = kernel(
    { a: `${left}[]` as "i64[]", b: `${right}[]` as "i64[]", results: "i64[]" },
    ({ a, b, results }, { i }) => {
      let column = 0;
      formulas(
        (result) => {
          results[column++ * a.length + i] = BigInt(result);
        },
        a[i],
        b[i],
      );
    },
    { uses: () => [formulas] },
  );
  const pairs = EDGES[left].flatMap((a) => EDGES[right].filter((b) => takes(a, b)).map((b) => [a, b]));
  const [a, b] = [new CLASSES[left](pairs.map(([a]) => a)), new CLASSES[right](pairs.map(([, b]) => b))];
  return t.agrees(tabulate, a.length, { a, b, results: new BigInt64Array(COLUMNS * a.length) });
}

function operators(...kinds: Kind[]): Case {
  return test(`every operator, on the edges of ${kinds.join(" and ")}`, (t) =>
    tabulated(t, kinds, (put, a, b) => {
      for (const result of [a + b, a - b, a * b, -a, ~a, a & b, a | b, a ^ b]) put(result);
      put(b === 0n ? 0n : a / b);
      put(b ? a % b : 0n);
      put((a / 10n) ^ (a % -7n) ^ (a / 0x1000000000000000n) ^ (a % 0x8000000000000000n));
      put(a << (b % 131n));
      put(a >> (b & 127n));
      put((a >> 1n) ^ (a >> 63n) ^ (a >> 70n));
      for (const result of [a < b, a <= b, a === b, a > -5n, a >= 1n << 64n, !a]) put(result);
      put(BigInt.asIntN(13, a * b) >> 2n);
      put(BigInt.asUintN(64, a * b) >> 40n);
      put(BigInt.asIntN(64, a - b) < 0n);
      put(((a * b + 1n) & 0xffffffffffffn) % 1000003n);
    }));
}

const isHeld = (value: bigint): boolean => value >= -TOP && value <= MASK;

export const bigInts = topic(
  "64-bit integers",
  [compiler],
  [
    operators("i64", "i64"),
    operators("u64", "u64"),

    test("sums, products and shifts keep their signs up to 64 bits", (t) =>
      tabulated(
        t,
        ["u64", "i64"],
        (put, a, b) => {
          for (const result of [a + b, b - a, a * b, b << (a & 3n), a ^ b]) {
            put(result >> 3n);
            put(result < 0n);
            put(result / -3n);
          }
        },
        (a, b) => [a + b, b - a, a * b, b << (a & 3n), a ^ b].every(isHeld),
      )),

    test("past 64 bits, and division by 0n, are errors", async ({ device }) => {
      const risky = kernel({ which: "f32", a: "u64", b: "i64", y: "i64[]" }, ({ which, a, b, y }) => {
        if (which === 0) y[0] = (a + b) >> 1n;
        else if (which === 1) y[0] = b - a < 0n ? 1n : 0n;
        else if (which === 2) y[0] = (a * b) % 7n;
        else y[0] = which === 3 ? a / b : BigInt(which);
      });
      const overflows = (which: number, a: bigint, b: bigint, ...mentions: string[]): Promise<unknown> =>
        rejects(device.run(risky, 1, { which, a, b, y: new BigInt64Array(1) }), "OVERFLOW", ...mentions);
      await overflows(0, MASK, 1n, "64 bits", "asUintN");
      await overflows(1, 1n, -TOP, "64 bits");
      await overflows(2, 1n << 32n, 1n << 32n, "64 bits");
      await overflows(3, 7n, 0n, "divided by 0n");
      await overflows(3.5, 0n, 0n, "3.5");
    }),

    test("BigInts convert to and from numbers, and compare with them exactly", (t) => {
      const convert = kernel(
        { a: "i64[]", u: "u64[]", x: "f32[]", whole: "i32[]", big: "i64[]", reals: "f32[]", flags: "u8[]" },
        ({ a, u, x, whole, big, reals, flags }, { i }) => {
          const [b, real] = [a[i % a.length], x[Math.floor(i / a.length)]];
          const unsigned = u[i % u.length];
          big[2 * i] = Number.isFinite(real) ? BigInt(Math.trunc(real)) : BigInt(i - 99) * 3n;
          big[2 * i + 1] = BigInt(Number(b >> 1n)) + BigInt(Number(unsigned));
          reals[2 * i] = Number(b);
          reals[2 * i + 1] = Number(unsigned >> 11n) / 2 ** 53;
          whole[i] = Number(unsigned) | Number(b & 0xffn);
          const isEqual = (b as unknown) == real;
          let bits = 0;
          for (const holds of [b < real, b <= real, real < unsigned, real <= b, isEqual, b > i - 9, b < 1.5])
            bits = 2 * bits + (holds ? 1 : 0);
          flags[i] = bits;
        },
      );
      const special = hasIeeeReals(t.device) ? [NaN, Infinity, -Infinity] : [];
      const x = f32s([0, 1, -1.5, 6.5, 7, 2 ** 32, 2 ** 53, 2 ** 63, -(2 ** 63), 2 ** 64, -1e30, ...special]);
      const [a, u] = [BigInt64Array.from(EDGES.i64), BigUint64Array.from(EDGES.u64)];
      const n = a.length * x.length;
      const outputs = { whole: i32s(n), big: new BigInt64Array(2 * n), reals: f32s(2 * n), flags: u8s(n) };
      return t.agrees(convert, n, { a, u, x, ...outputs });
    }),

    test("splitmix64, FNV-1a, PCG and xorshift give JavaScript's numbers", (t) => {
      const generate = kernel(
        { seed: "u64", stream: "i64", text: "u8[]", y: "u64[]" },
        ({ seed, stream, text, y }, { i }) => {
          let z = (seed + BigInt(i + 1) * 0x9e3779b97f4a7c15n) & MASK;
          z = ((z ^ (z >> 30n)) * 0xbf58476d1ce4e5b9n) & MASK;
          z = ((z ^ (z >> 27n)) * 0x94d049bb133111ebn) & MASK;
          y[4 * i] = z ^ (z >> 31n);

          let hash = 0xcbf29ce484222325n;
          for (let k = 0; k < i % text.length; k++) {
            hash ^= BigInt(text[k]);
            hash = BigInt.asUintN(64, hash * 0x100000001b3n);
          }
          y[4 * i + 1] = hash;

          const old = (z * 6364136223846793005n + BigInt.asUintN(64, stream | 1n)) % (1n << 64n);
          const [shifted, turn] = [Number((((old >> 18n) ^ old) >> 27n) & 0xffffffffn), Number(old >> 59n)];
          y[4 * i + 2] = BigInt(((shifted >>> turn) | (shifted << (-turn & 31))) >>> 0);

          let x = z;
          for (let round = 0n; round < 3n; round++) {
            x ^= x << 13n;
            x &= MASK;
            x ^= x >> 7n;
            x ^= (x << 17n) & MASK;
          }
          y[4 * i + 3] = x;
        },
        { uses: () => [MASK] },
      );
      const args = { seed: 0xfedcba9876543210n, stream: -TOP + 54n, text: u8s(11, scattered(0, 255)) };
      return t.agrees(generate, 203, { ...args, y: new BigUint64Array(4 * 203) });
    }),

    test("tables, private arrays, objects and indices hold BigInts, and outer ones may change", async (t) => {
      const table = BigInt64Array.of(-TOP, 1n, 0x123456789abcdef1n);
      const plain = [MASK, 5n, TOP + 1n, 0n, 1n << 53n, 9n];
      let salt = 5n;
      const mix = kernel(
        { at: "i64[]", y: "i64[]" },
        ({ at, y }, { i }) => {
          const own = new BigUint64Array(6);
          own[Number(at[i])] = table[i % 3] + salt;
          let best: { value: bigint } | undefined;
          for (let k = 0; k < 6; k++) if (!best || own[k] + plain[k] / 4n > 0n) best = { value: own[k] ^ plain[k] };
          y[i] = (best?.value ?? 0n) + (typeof salt === "bigint" ? own[Number(at[i])] >> 60n : 0n);
        },
        { uses: () => [table, plain, salt] },
      );
      const at = BigInt64Array.of(3n, 1n, 3n, 4n);
      for (salt of [5n, -6n, 7n]) {
        table[1]++;
        await t.agrees(mix, 4, { at, y: new BigInt64Array(4) });
      }
      await rejects(t.device.run(mix, 1, { at: at.fill((1n << 32n) + 1n), y: at.slice() }), "BOUNDS", "4294967297");
    }),

    test("loops that schedules share or tile keep all 64 bits", async (t) => {
      const rows = kernel(
        { n: "i32", a: "i64[]", y: "i64[]" },
        ({ n, a, y }, { i }) => {
          let [sum, bits, least, at] = [7n, -1n, TOP - 1n, -1];
          for (let k = 0; k < n; k++) {
            const value = a[i * n + k];
            sum += value;
            bits ^= value;
            if (value < least) [least, at] = [value, k];
          }
          y.set([sum, bits, least, BigInt(at)], 4 * i);
        },
        { uses: () => [TOP] },
      );
      const product = kernel({ n: "i32", a: "i64[]", y: "u64[]" }, ({ n, a, y }, { i, j }) => {
        let sum = 0n;
        for (let k = 0; k < n; k++) sum += a[i * n + k] * a[k * n + j];
        y[i * n + j] = sum;
      });
      const [n, side] = [1031, t.size(68, 12)];
      const a = BigInt64Array.from({ length: 5 * n }, (_, k) => BigInt(k + 1) * 0x9e3779b97f4a7c15n);
      // The last row's least is above any bound on whole numbers.
      a.fill(TOP - 2n, 4 * n);
      await t.agrees(rows, 5, { n, a, y: new BigInt64Array(20) });
      await t.agrees(product, [side, side], { n: side, a, y: new BigUint64Array(side * side) });
    }),

    test("sums and masks that work items share lose nothing, and carry between words", (t) => {
      const count = kernel({ key: "u8[]", sums: "u64[]", bits: "i64[]" }, ({ key, sums, bits }, { i, atomicXor }) => {
        sums[key[i]] += BigInt(i - 7) * 0xfffffff1n;
        sums[5]++;
        atomicXor(bits, key[i] & 1, BigInt(i) << 29n);
      });
      const n = t.size(10_001, 301);
      const sums = new BigUint64Array(8).fill(0xfffffff0n).subarray(1, 7);
      return t.agrees(count, n, { key: u8s(n, scattered(0, 4)), sums, bits: new BigInt64Array(2) });
    }),

    testIf([wideAtomics], "every atomic and every update works on both kinds of array", (t) => {
      const update = kernel({ u: "u64[]", s: "i64[]", y: "u8[]" }, ({ u, s, y }, item) => {
        const { i, atomicAdd, atomicMin, atomicMax, atomicAnd, atomicOr, atomicExchange, atomicCompareExchange } = item;
        const hash = BigInt.asUintN(64, BigInt(i + 1) * 0x9e3779b97f4a7c15n);
        y[Number(atomicAdd(u, 0, 1n << 31n) >> 31n)] = 1;
        atomicMin(u, 1, hash);
        atomicMax(u, 2, hash);
        if (hash > u[3]) u[3] = hash;
        if (i < 3) atomicAnd(u, 4, hash);
        if (i < 3) atomicOr(u, 5, hash);
        const signed = BigInt.asIntN(64, hash);
        atomicMin(s, 0, signed);
        atomicMax(s, 1, signed);
        s[2] = signed < s[2] ? signed : s[2];
        atomicAdd(s, 3, atomicExchange(s, 4, -5n));
        atomicCompareExchange(s, 5, -1n, 1n << 40n);
      });
      const n = t.size(3001, 201);
      const [u, s] = [BigUint64Array.of(0n, MASK, 0n, 0n, MASK, 0n), BigInt64Array.of(0n, 0n, 0n, 0n, 9n, -1n)];
      return t.agrees(update, n, { u, s, y: u8s(n) });
    }),

    testIf([team(32)], "a team shares BigInts, and keeps them across barriers", async ({ device }) => {
      const gather = kernel(
        { x: "i64[]" },
        ({ x }, { thread, shared, barrier, atomicAdd }) => {
          const [tile, total] = [shared("i64", 32), shared("i64", 1)];
          const own = x[thread.x];
          tile[thread.x] = own;
          if (thread.x === 0) total[0] = 0n;
          barrier();
          atomicAdd(total, 0, own);
          barrier();
          x[thread.x] = tile[31 - thread.x] ^ (total[0] - own);
        },
        { threads: [32] },
      );
      const x = BigInt64Array.from({ length: 32 }, (_, i) => EDGES.i64[i % EDGES.i64.length]);
      const total = x.reduce((sum, each) => sum + each);
      const expected = x.map((own, i) => x[31 - i] ^ (total - own));
      await device.run(gather, { teams: [1] }, { x });
      same(x, expected);
    }),

    test("console.log prints BigInts as JavaScript does", async ({ device }) => {
      const report = kernel({ a: "i64", u: "u64" }, ({ a, u }, { i }) => {
        console.log(a, u, i ? a : u, `${u} ${3n}`, -7n / 2n, -7n % 2n, -1n >> 70n);
      });
      const lines = await printedBy(() => device.run(report, 2, { a: -TOP, u: MASK }));
      const expected = [-TOP, MASK].map((chosen) => `${-TOP}n ${MASK}n ${chosen}n ${MASK} 3 -3n -1n -1n`);
      same(lines.sort(), expected);
    }),

    test("a DeviceArray of BigInts is filled, copied and read", async ({ device }) => {
      const [zeros, own] = [device.alloc("u64", 4), device.from(BigUint64Array.of(MASK, 3n))];
      device.fill(zeros.subarray(1), -2n);
      device.copy(zeros.subarray(2), own);
      const contents = await zeros.read();
      ok(contents instanceof BigUint64Array, "a BigUint64Array");
      same(contents, [0n, MASK - 1n, MASK, 3n]);
      await rejects(device.fill(own, 1), "ARGUMENT", "a bigint");
      zeros.free();
      own.free();
    }),
  ],
);

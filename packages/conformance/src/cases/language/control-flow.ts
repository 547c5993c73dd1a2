import { test, topic } from "../../harness/case.ts";
import { same } from "../../harness/check.ts";
import { f32s, i32s, scattered, u8s } from "../../harness/data.ts";
import { compiler } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";

/** Neighbouring work items take different paths, and 131 leaves a tail in every vector width. */
const divergent = {
  a: i32s(131, scattered(-6, 20)),
  b: i32s(131, (i) => scattered(0, 9)(i + 500)),
  out: "i32",
} as const;

export const controlFlow = topic(
  "control flow",
  [compiler],
  [
    test("if, else and the conditional operator", (t) =>
      t.evaluates(divergent, (put, a, b) => {
        let r = 0;
        if (a > b) r = 1;
        else if (a === b) r = 2;
        else if (a < 0) {
          if (b & 1) r = 3;
        } else r = 4;
        put(r);
        put(a > 3 ? (b > 4 ? a : b) : b > 2 ? -a : 100);
        if (a) put(a);
        if (!b) put(77);
        put(9);
      })),

    test("for, while and do, with trip counts that differ between work items", (t) =>
      t.evaluates(divergent, (put, a, b) => {
        let sum = 0;
        for (let k = 0; k < a; k++) sum += k * b;
        put(sum);
        for (let low = 0, high = a; low < high; low++, high -= 2) sum ^= low * high;
        put(sum);
        let steps = 0;
        let n = Math.abs(a) + 1;
        while (n !== 1) {
          n = n % 2 === 0 ? n >> 1 : 3 * n + 1;
          steps++;
        }
        put(steps);
        do steps -= 3;
        while (steps > b);
        put(steps);
        for (let k = a; k--, k > 0; ) sum++;
        for (;;) if (++sum % 7 === 0) break;
        put(sum);
      })),

    test("break and continue, with labels", (t) =>
      t.evaluates(divergent, (put, a, b) => {
        let trace = 0;
        outer: for (let p = 0; p < 6; p++) {
          for (let q = 0; q < 6; q++) {
            if (q === b) continue outer;
            if (p * q > a + 6) break outer;
            if ((p + q + a) % 3 === 0) continue;
            if (q > p + 2) break;
            trace = (trace * 3 + p + q) | 0;
          }
          trace ^= 0x55;
        }
        put(trace);
        found: {
          if (a < 0) break found;
          trace = 1;
          if (b > 4) break found;
          trace = 2;
        }
        put(trace);
        let k = 0;
        do {
          if (k % 2 === b % 2) continue;
          trace += k;
        } while (++k < a);
        put(trace + k);
      })),

    test("switch falls through, and its default may stand anywhere", (t) =>
      t.evaluates(divergent, (put, a, b) => {
        let r = 0;
        switch (b) {
          case 0:
            r += 1;
          case 1:
          case 2:
            r += 10;
            break;
          default:
            r += 100;
          case 5: {
            const twice = 2 * a;
            r += twice;
            if (a > 5) break;
          }
          case a:
            r += 1000;
        }
        put(r);
        for (let k = 0; k < 5; k++) {
          switch ((a + k) & 3) {
            case 0:
              continue;
            case 1:
              r++;
              break;
            case 2:
              r *= 2;
          }
          r -= k;
        }
        put(r);
        switch (true) {
          case a < 0:
            put(-1);
            break;
          case a < b:
            put(-2);
        }
      })),

    test("an early return leaves loops and switches", (t) =>
      t.agrees(
        kernel({ x: "i32[]", y: "i32[]" }, ({ x, y }, { i }) => {
          if (x[i] < 0) return;
          y[i] = 1;
          for (let k = 0; k < 12; k++) {
            switch (x[i] - k) {
              case 3:
                return;
              case 9:
                y[i] += 100;
            }
            y[i] += 2;
          }
          y[i] = -y[i];
        }),
        131,
        { x: divergent.a, y: i32s(131, () => -9) },
      )),

    test("for-of over parameters, private arrays and literals", (t) =>
      t.agrees(
        kernel({ x: "u8[]", none: "u8[]", y: "i32[]" }, ({ x, none, y }, { i }) => {
          let total = 0;
          for (const value of x) {
            if (value === i) break;
            if (value & 1) continue;
            total += value;
          }
          for (const value of none) total += value + 1;
          const own = new Int32Array(3);
          own[i % 3] = i;
          for (let value of own) {
            value++;
            total = total * 2 + value;
          }
          for (const weight of [1, -2, i]) total += weight * 3;
          y[i] = total;
        }),
        41,
        { x: u8s(23, scattered(0, 40)), none: u8s(0), y: i32s(41) },
      )),

    test("var is hoisted, and let is scoped to its block", (t) =>
      t.evaluates(divergent, (put, a, b) => {
        if (a > b) {
          var hoisted = 1;
        } else {
          var hoisted = 2;
        }
        put(hoisted);
        for (var k = 0; k < b; k++) hoisted += k;
        put(k * 100 + hoisted);
        const shadowed = a;
        {
          const shadowed = b * 2;
          put(shadowed);
        }
        put(shadowed);
        let late: number;
        if (a & 1) late = a;
        else late = b;
        put(late);
      })),

    test("control flow as a minifier spells it", async ({ device }) => {
      const minified = kernel(
        { n: "i32" },
        ({ n }) => {
          for (var s = 0, k = 0; k < n; ) k & 1 ? (s += k) : ((s -= 1), (s *= 2)), k++;
          return (s > -9 && (s += 100), s);
        },
        { reduce: "+" },
      );
      same(await device.run(minified, 1, { n: 4 }), 99);
    }),

    test("names that C, PTX and WGSL forbid", async ({ device }) => {
      const names = kernel(
        { int: "i32[]", é: "i32", "not a name */": "i32" },
        (args) => {
          const $ = 1;
          const _ = 2;
          const __a = 3;
          const loop = 4;
          const f32 = 5;
          const é = 6;
          args.int[0] = $ + _ + __a + loop + f32 + é;
          args.int[1] = args.é + args["not a name */"];
        },
        { name: '"; } */ \\\n.entry' },
      );
      const int = i32s(2);
      await device.run(names, 1, { int, é: 30, "not a name */": 4 });
      same(int, [21, 34]);
    }),

    test("a branch that coverage tools count", async ({ device }) => {
      const y = f32s(2);
      const sign = kernel({ x: "f32[]", y: "f32[]" }, ({ x, y }, { i }) => {
        y[i] = x[i] > 0 ? 1 : 2;
      });
      await device.run(sign, 2, { x: f32s([5, -5]), y });
      same(y, [1, 2]);
    }),

    test("loops have no hidden cap", async ({ device }) => {
      const count = kernel({ limit: "i32[]", y: "i32[]" }, ({ limit, y }, { i }) => {
        let steps = 0;
        while (steps < limit[i]) {
          steps++;
          y[i]++;
        }
      });
      const y = i32s(2);
      await device.run(count, 2, { limit: i32s([70001, 3]), y });
      same(y, [70001, 3]);
    }),

    test("a count that ends at a square or a root makes its last round", (t) => {
      const a = i32s([-4, 0, 1, 3, 4, 8, 9, 48, 49, 97, 120, 121, 10201, 10403, 65535, 65536]);
      return t.evaluates({ a, out: "i32" }, (put, a) => {
        let [bySquare, byRoot, divisor] = [0, 0, 2];
        for (let d = -3; d * d <= a; d++) bySquare = d;
        for (let d = 0; d <= Math.sqrt(a & 0xffff); d++) byRoot = d;
        while (divisor * divisor <= a && a % divisor !== 0) divisor++;
        put(bySquare);
        put(byRoot);
        put(divisor);
      });
    }),

    test("a loop that work items leave at different times keeps each one's last values", (t) =>
      t.agrees(
        kernel({ x: "f32[]", steps: "i32[]", last: "f32[]" }, ({ x, steps, last }, { i }) => {
          let value = x[i];
          let previous = 0.5;
          let k = 0;
          for (; k < 12 && value < 100; k++) {
            previous = value;
            value = value * 2 + 0.25;
          }
          steps[i] = k;
          last[i] = previous - value;
        }),
        131,
        { x: f32s(131, (i) => scattered(-3, 500)(i) / 4), steps: i32s(131), last: f32s(131) },
      )),
  ],
);

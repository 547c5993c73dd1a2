import { test, testIf, topic } from "../../harness/case.ts";
import { f32s, I32_EDGES, i32s, pairs, SPECIAL_REALS, U32_EDGES, u32s } from "../../harness/data.ts";
import { compiler, ieee } from "../../harness/needs.ts";
import { type Formulas, kernel } from "../../harness/trial.ts";

const [signedA, signedB] = pairs(I32_EDGES).map((values) => i32s(values));
const [unsignedA, unsignedB] = pairs(U32_EDGES).map((values) => u32s(values));
const [mixedA, mixedB] = pairs(I32_EDGES, U32_EDGES);
const [smallA, smallB] = pairs([-9, -4, -1, 0, 1, 2, 5, 12], [-3, -1, 1, 2, 7]).map((values) => i32s(values));

const bitsAndOrder: Formulas = (put, a, b) => {
  put(a & b);
  put(a | b);
  put(a ^ b);
  put(~a);
  put(a << b);
  put(a >> b);
  put(a >>> b);
  put(a >>> b > 0x7fffffff ? 1 : 0);
  put((a | 0) < 0 ? 1 : 0);
  put(a << 33);
  put(a >> -1);
  put(Math.imul(a, b));
  put(Math.clz32(a));
  put(a + b);
  put(a - b);
  put(-a);
  put((a < b ? 1 : 0) | (a <= b ? 2 : 0) | (a > b ? 4 : 0) | (a >= b ? 8 : 0));
  put((a === b ? 1 : 0) | (a !== b ? 2 : 0) | (a == b ? 4 : 0) | (a != b ? 8 : 0));
  put(Math.min(a, b) >> 1);
  put(Math.max(a, b) === a ? 1 : 0);
  put(Math.sign(a - b));
  put(Math.abs(a) > 0x7fffffff ? 1 : 0);
};

export const operators = topic(
  "operators",
  [compiler],
  [
    test("bit operators and comparisons on i32", (t) =>
      t.evaluates({ a: signedA, b: signedB, out: "i32" }, bitsAndOrder)),

    test("bit operators and comparisons on u32", (t) =>
      t.evaluates({ a: unsignedA, b: unsignedB, out: "i32" }, bitsAndOrder)),

    test("bit operators and comparisons between i32 and u32", (t) =>
      t.evaluates({ a: i32s(mixedA), b: u32s(mixedB), out: "u32" }, bitsAndOrder)),

    test("bit operators on literals", (t) =>
      t.evaluates({ a: i32s([0]), out: "i32" }, (put) => {
        put(0x01000000 | 1);
        put(1 << 31);
        put(-1 >>> 28);
        put(-17 >> 2);
        put(0xffffffff & 0xf0f0f0f0);
        put(4294967301 | 0);
        put(-2.75 | 0);
        put(~~1e10);
        put(-7 % 3);
      })),

    test("bit operators wrap a real to 32 bits", (t) =>
      t.evaluates(
        {
          a: f32s([0.5, -0.5, 1.75, -1.75, 2 ** 31, -(2 ** 31), 3e9, -3e9, 2 ** 32 + 512, 1e12, -1e15, 1e19, 3e38]),
          out: "i32",
        },
        (put, a) => {
          put(a | 0);
          put(~~a);
          put(a >>> 1);
          put(a >> 9);
          put(1 << a);
          put(Math.imul(a, 3));
          put(Math.clz32(a));
          put(a);
        },
      )),

    testIf([ieee], "bit operators turn NaN and the infinities into 0", (t) =>
      t.evaluates({ a: f32s(SPECIAL_REALS), out: "i32" }, (put, a) => {
        put((a | 0) + 5);
        put(a >>> 0);
        put(~a);
        put(a);
      }),
    ),

    test("every assignment operator", (t) =>
      t.evaluates({ a: smallA, b: smallB, out: "i32" }, (put, a, b) => {
        let v = a;
        put((v += b));
        put((v -= 3));
        put((v *= b));
        put((v **= 2));
        put((v %= 1000 + b));
        put((v <<= 4));
        put((v |= b));
        put((v ^= a));
        put((v >>= 1));
        put((v &= ~6));
        put((v >>>= 3));
        let w = a;
        put((w &&= b));
        put((w ||= 42));
        let real = a * 0.5;
        put((real /= 0.125));
        put((v = w = a + 1) + v + w);
      })),

    test("operands are evaluated from left to right, once", (t) =>
      t.agrees(
        kernel({ x: "i32[]", y: "i32[]" }, ({ x, y }, { i }) => {
          let at = i * 12;
          let v = x[i];
          y[at++] = v++ + v++ * 10;
          y[at++] = --v - v--;
          y[at++] += v + (v = 5) + v;
          y[at] = at++;
          y[at++]++;
          v += v += 2;
          y[at++] = v;
          y[at] += y[at] = 3;
          y[++at] = y[at - 1]--;
          y[++at] = (v++, v++, v);
          y[++at] = Math.max(v++, v++, v--) + v;
        }),
        19,
        { x: i32s(19, (i) => i - 9), y: i32s(19 * 12, (i) => i % 5) },
      )),

    test("logical operators give an operand, and skip the other", (t) =>
      t.evaluates({ a: smallA, b: smallB, out: "i32" }, (put, a, b) => {
        put(a && b);
        put(a || b);
        put((a & 1 && b) || -5);
        let calls = 0;
        if (a > 0 && ++calls > 0 && b > 1) calls += 10;
        if (a < 0 || (calls += 100) > 100) calls += 1000;
        a > b || calls++;
        put(calls);
        const odd = (a & 1) === 1;
        let flag = !odd;
        flag ||= b < 0;
        flag &&= a !== 2;
        put(flag === odd ? 1 : !!a !== flag ? 2 : 3);
      })),

    test("booleans count as 0 and 1", (t) =>
      t.evaluates({ a: smallA, b: smallB, out: "i32" }, (put, a, b) => {
        put(+(a > b));
        put(+(a > 0) - +(a < 0));
        put(+!a + +!0);
        put(((a > b) as unknown as number) * 3);
        put(((a < 0) as unknown as number) | ((b < 0) as unknown as number));
        put((a === b) as unknown as number);
      })),

    test("remainders take the sign of the dividend", (t) => {
      const [a, b] = pairs(I32_EDGES, I32_EDGES.slice(1));
      return t.evaluates({ a: i32s(a), b: i32s(b), out: "i32" }, (put, a, b) => {
        put(a % b);
        put((a >>> 0) % b);
        put(a % (b >>> 0));
        put(a % 8);
        put(a % 7);
        put(a % -10);
        put(((a % 5) + 5) % 5);
      });
    }),
  ],
);

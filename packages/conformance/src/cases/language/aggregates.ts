import { helper } from "@offload-ts/compiler";
import { test, topic } from "../../harness/case.ts";
import { f32s, i32s, scattered } from "../../harness/data.ts";
import { compiler } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";

const operands = { a: i32s(67, scattered(-20, 300)), b: i32s(67, (i) => i % 5), out: "f32" } as const;

type Vector = { x: number; y: number };

const PALETTE = Array.from({ length: 9 }, (_, at) => ({
  level: at * 1000 - 7,
  weight: at / 8,
  lit: at % 3 === 0,
  kind: ["glass", "metal", "matte"][at % 3],
  edges: Array.from({ length: 1 + (at % 4) }, (_, edge) => at + edge),
}));
const WIDE_ROWS = Array.from({ length: 3 }, (_, row) => Array.from({ length: 20 }, (_, column) => row * column));

export const aggregates = topic(
  "arrays and objects",
  [compiler],
  [
    test("a private array starts as zeros, each time and in each work item", (t) =>
      t.evaluates(operands, (put, a, b) => {
        for (let round = 0; round < 3; round++) {
          const own = new Float32Array(9);
          own[(b + round) % 9] += a * 0.5 + 1;
          put(own[b] + own[8] + own.length);
        }
      })),

    test("private arrays wrap and clamp as their type does", (t) =>
      t.evaluates(operands, (put, a, b) => {
        const bytes = new Uint8Array(5);
        const signed = new Int8Array(5);
        const clamped = new Uint8ClampedArray(5);
        const words = new Uint32Array(2 * 2 + 1);
        const shorts = new Int16Array([1, a * 300, 3]);
        bytes[b] = signed[b] = words[b] = a;
        clamped[b] = a * 1.5;
        put(bytes[b]);
        put(signed[b]);
        put(clamped[b]);
        put(words[b]);
        put(shorts[b % 3]);
      })),

    test("array literals are indexed and changed at run time", (t) =>
      t.evaluates(operands, (put, a, b) => {
        const weights = [1, 2, 1];
        put(weights[b % weights.length]);
        const wholes = [a, 16777217, a * 4294967296];
        put(wholes[b % 3] % 1000);
        const mixed = [0, 0, 0];
        mixed[b % 3] = a * 0.25 + 0.125;
        mixed[0]++;
        put(mixed[0] + mixed[1] * 2 + mixed[2] * 4);
      })),

    test("a median by sorting a private array", (t) =>
      t.agrees(
        kernel({ x: "f32[]", y: "f32[]" }, ({ x, y }, { i }) => {
          const window = new Float32Array(9);
          for (let k = 0; k < 9; k++) {
            let at = k;
            for (; at > 0 && window[at - 1] > x[i + k]; at--) window[at] = window[at - 1];
            window[at] = x[i + k];
          }
          [window[0], window[4]] = [window[4], window[0]];
          y[i] = window[0];
        }),
        101,
        { x: f32s(109, scattered(-999, 999)), y: f32s(101) },
      )),

    test("objects are made, passed, returned and chosen", (t) =>
      t.evaluates(operands, (put, a, b) => {
        const add = (p: Vector, { x, y }: Vector): Vector => ({ x: p.x + x, y: p.y + y });
        const farther = (p: Vector, q: Vector): Vector => {
          if (p.x * p.x > q.x * q.x) return p;
          return q;
        };
        let position = { x: a, y: 1 };
        for (let k = 0; k < b; k++) position = add(position, { x: k, y: 0.5 });
        put(position.x);
        put(position.y);
        put(farther(position, { x: 100, y: -1 }).y);
        const chosen = a & 1 ? { x: 1, y: 2 } : position;
        put(chosen.x - chosen.y);
        const ray = { origin: position, span: [a, b], hit: a > 50 };
        put(ray.hit ? ray.origin.x : ray.span[1]);
      })),

    test("a change to an object is seen through each of its names", (t) =>
      t.evaluates(operands, (put, a, b) => {
        const state = { count: a, total: 0 };
        const alias = state;
        const record = (into: typeof state, value: number): void => {
          into.count++;
          into.total += value;
        };
        for (let k = 0; k < b; k++) record(alias, k + 0.5);
        const { count } = state;
        alias.count = 7;
        put(count);
        put(state.count + state.total);
        const pair = [a, b];
        const same = pair;
        same[0] = 9;
        put(pair[0]);
      })),

    test("a search gives an object, or null or false for a miss", (t) =>
      t.evaluates(operands, (put, a, b) => {
        const intersect = (centre: number): false | Vector => Math.abs(a - centre) < 60 && { x: a - centre, y: centre };
        let nearest: Vector | null = null;
        for (let k = 0; k < b; k++) {
          const hit = intersect(k * 70);
          if (hit && (!nearest || hit.x < nearest.x)) nearest = { ...hit, y: hit.y + 0.5 };
        }
        put(nearest ? nearest.y : -1);
        put({ x: 9, ...nearest }.x);
      })),

    test("constant rows and records are looked up by a run-time index", (t) =>
      t.evaluates(
        operands,
        helper(
          (put: (result: number) => void, a: number, b: number) => {
            const { level, weight, lit, kind, edges } = PALETTE[(a + 20) % PALETTE.length];
            put(lit ? level : weight);
            put(kind === "metal" ? Math.floor(weight * 3) : edges.length);
            put(edges[b % edges.length]);
            put(WIDE_ROWS[(a + 20) % WIDE_ROWS.length][b]);
          },
          () => [PALETTE, WIDE_ROWS],
        ),
      )),

    test("tuples and every kind of destructuring", (t) =>
      t.evaluates(operands, (put, a, b) => {
        const divide = (p: number, q: number): [number, number] => [Math.floor(p / q), p % q];
        let [p, q] = divide(a + 20, b + 1);
        if (p > q) [p, q] = [q, p];
        put(p * 1000 + q);
        const [, second, [inner]] = [a, 0.5, [16777217 + b]] as const;
        put(second + (inner % 10));
        const {
          x: first,
          nested: { deep },
          absent = 4,
        } = { x: a, nested: { deep: b } } as {
          x: number;
          nested: { deep: number };
          absent?: number;
        };
        put(first + deep * absent);
        ({ p, q } = { p: q + 1, q: p + 1 });
        put(p * 1000 + q);
        for (const [dx, dy] of [
          [1, 0],
          [0, -1],
          [b, b],
        ])
          p += dx * 3 + dy;
        put(p);
      })),
  ],
);

/** Classes, recursion and bit casts, against the same text run as JavaScript. */
import { describe, expect, test } from "vitest";
import { helper, kernel } from "../src/index.ts";
import { walk } from "../src/ir/index.ts";
import { usesOf } from "../src/outer/uses.ts";
import { replicaOf, takeSnapshot } from "../src/thread/snapshot.ts";
import { expectAsJavaScript, INPUT, PARAMS } from "./support/oracle.ts";
import { compile, failure, run } from "./support/run.ts";
import { fromText } from "./support/text.ts";

const SHAPES = `
  class Shape {
    static unit = 3;
    static #twice(n) { return 2 * n }
    static of(n) { return new this(Shape.#twice(n)) }
    #tag = 5;
    bonus;
    constructor(size = 1) { this.size = size }
    get area() { return this.size + this.#tag }
    set area(n) { this.size = n - this.#tag }
    #hidden() { return this.#tag++ }
    grow(n) { this.size += n + this.#hidden(); return this }
    static has(other) { return #tag in other }
  }
  class Ring extends Shape {
    #tag = 100;
    scale = () => this.size * 2;
    static of(n) { return super.of(n + 1) }
    constructor(size) { super(size + 1); this.hole = size % 3 }
    get area() { return super.area - this.hole + this.#tag }
    grow(n) { super.area = n; return super.grow(1) }
  }
  class Disc extends Ring {}
  function Old(n) { this.n = n }
  Old.prototype.next = function () { return new Old(this.n + Old.step) };
  Old.step = 2;`;

const USES: [string, string][] = [
  [
    "fields, methods and accessors",
    "const s = new Shape(v); s.area += 2; return s.grow(i).grow(1).area + (s.bonus ?? 7)",
  ],
  ["inheritance", "const r = new Disc(v); return r.grow(i).area + r.scale() + new Shape().area"],
  ["static members", "return Disc.of(i).area + Ring.unit + Shape.has({}) + 2 * Shape.has(new Ring(1))"],
  [
    "a class chosen at run time",
    "const s = v > 1 ? new Ring(v) : v ? new Shape(i) : null; return (s?.grow(2).area ?? 0) + (s instanceof Ring) + 2 * (s instanceof Shape)",
  ],
  [
    "a list of several classes",
    "const all = [new Shape(1), new Ring(v), new Disc(2)]; all[i % 3].grow(4); return all.reduce((n, s) => n + s.area, 0)",
  ],
  [
    "an instance that a loop replaces",
    "let s = new Shape(v); for (let n = 0; n < i; n++) s = new s.constructor(s.area); return s.area",
  ],
  ["a copy, which has no private field", "return Object.keys({ ...new Shape(v) }).length + ('grow' in new Ring(1))"],
  [
    "a function as a constructor",
    "let o = new Old(v); for (let n = 0; n < i; n++) o = o.next(); return o.n + (o instanceof Old)",
  ],
];

describe("a class in the body gives JavaScript's answer for", () => {
  test.each(USES)("%s", (_name, text) => expectAsJavaScript(`${SHAPES} ${text}`));
});

/** A body of that text, which lists what `definitions` declares under `names`. */
function bodyWith(definitions: string, names: string, text: string) {
  const source = `${definitions}; return helper(({ a, out }, { i }) => { out[i] = ((v) => { ${text} })(a[i]) }, () => [${names}])`;
  return new Function("helper", source)(helper);
}

function expectBody(body, compiled = kernel(PARAMS, body)): void {
  const [out, expected] = [new Float64Array(INPUT.length), new Float64Array(INPUT.length)];
  run(compiled, INPUT.length, { a: INPUT, out });
  for (const i of INPUT.keys()) body({ a: INPUT, out: expected }, { i });
  expect(out).toEqual(expected);
}

describe("an outer class, and its replica on another thread, give JavaScript's answer for", () => {
  const expectBoth = (body): void => {
    expectBody(body);
    expectBody(body, kernel(PARAMS, replicaOf(takeSnapshot(body, usesOf(body), 8192)!.nodes)));
  };
  test.each(USES)("%s", (_name, text) => expectBoth(bodyWith(SHAPES, "Shape, Ring, Disc, Old", text)));

  test("a long table of a few instances", () => {
    const definitions = `
      class Slope { constructor(n) { this.n = n } times(x) { return this.n * x } }
      const few = [new Slope(2), new Slope(-3), new Slope(0.5)], table = Array.from({ length: 512 }, (_, at) => few[at % 7 % 3])`;
    expectBoth(bodyWith(definitions, "table", "return table[v & 511].times(i)"));
  });

  test("outer instances", () => {
    const definitions = `
      const GAIN = 3;
      class Base { at(n) { return this.table[n & 1] * GAIN } }
      helper(Base, () => [GAIN]);
      class Noise extends Base { table = Int32Array.of(4, 5); get twice() { return 2 * this.at(1) } }
      const all = [new Noise(), Object.create(Object.defineProperty({ at: (n) => n }, "twice", { get() { return this.at(9) } }))]`;
    expectBoth(bodyWith(definitions, "all", "return all[i % 2].at(v) + all[i % 2].twice"));
  });
});

test("each launch sees an outer class as it is then", () => {
  const definitions = `
    class Base { get step() { return 1 } }
    class Walk extends Base { static pace = 2; far(n) { return n * Walk.pace + this.step } }
    const walk = new Walk(); helper.held = { Base, Walk, walk }`;
  const body = bodyWith(definitions, "walk", "return walk.far(v)");
  const [compiled, { Base, Walk, walk }] = [kernel(PARAMS, body), helper.held];
  const changes = [
    () => {},
    () => (Walk.pace = 5),
    () => (Walk.pace = 6),
    () => Object.defineProperty(Base.prototype, "step", { get: () => 7 }),
    () => Object.defineProperty(Walk.prototype, "step", { value: 8 }),
    () => (Walk.prototype.far = (n) => -n),
    () => Object.setPrototypeOf(walk, { far: (n) => n / 2 }),
  ];
  for (const change of changes) {
    change();
    expectBody(body, compiled);
  }
});

test.each([
  [
    "class P { #n = 1; get n() { return this.#n } } const p = new P()",
    "p",
    "return p.n",
    /`#n` cannot be read.*ordinary field/,
  ],
  ["class P { n = 1; bump() { this.n++ } } const p = new P()", "p", "p.bump()", /outer object/],
  ["const G = 1; class P { f() { return G } }", "P", "return new P().f()", /helper\(P, \(\) => \[G\]\)/],
  ["class P extends Array {}", "P", "return new P().length", /only a class of your own/],
  ["const p = new Map()", "p", "return p.size", /instance of Map/],
  ["const p = new Float32Array(1)", "p", "return new Int32Array(p.buffer)[0]", /inside the function/],
])("the way out is named for: %s", (definitions, names, text, message) => {
  const error = failure(kernel(PARAMS, bodyWith(definitions, names, text)), 1, { a: INPUT, out: new Float64Array(1) });
  expect(error).toMatchObject({ code: "COMPILE", message: expect.stringMatching(message) });
});

describe("JavaScript's answer is given for", () => {
  const bytes = "const d = new DataView(new ArrayBuffer(24), 2); d.setInt32(0, v); d.setFloat64(4, v / 7, true);";
  test.each([
    [
      "accessors in a literal",
      "const p = { n: v, get half() { return this.n / 2 }, set half(h) { this.n = h * 2 } }; p.half++; return { ...p }.half",
    ],
    [
      "call and apply",
      "function f(x, y) { return this.n + x * y } return f.call({ n: v }, 2, i) + f.apply({ n: 1 }, [i, 3])",
    ],
    [
      "recursion to a constant depth",
      "const f = (x, depth) => (x % 3 && depth < 4 ? f(x >> 1, depth + 1) + f(x + 1, depth + 1) : x); return f(v, 0)",
    ],
    [
      "recursion over a tree",
      "const sum = (t) => (Array.isArray(t) ? t.reduce((s, e) => s + sum(e), 0) : t); return sum([v, [i, [2, 3]], []])",
    ],
    [
      "mutual recursion",
      "function f(n) { return n ? g(n - 1) + v : 1 } function g(n) { return n ? f(n - 1) / 2 : i } return f(9)",
    ],
    [
      "the bits of an f32",
      "const f = new Float32Array(1), u = new Uint32Array(f.buffer); f[0] = v / 3; u[0] = 0x5f3759df - (u[0] >> 1); return f[0]",
    ],
    [
      "the bits of a NaN",
      "const u = Int32Array.of(0x7f800001 + i), f = new Float32Array(u.buffer); return f[0] !== f[0] && u[0]",
    ],
    [
      "the halves of an f64",
      "const b = new ArrayBuffer(8), f = new Float64Array(b), u = new Int32Array(b); f[0] = v / 7; u[1] ^= 1 << 20; return f[0] + u[0]",
    ],
    [
      "narrow views",
      "const u = Int32Array.of(v, -i), h = new Int16Array(u.buffer, 2), c = new Uint8ClampedArray(h.buffer); c[i % 8] = v; h[2] += 5; return h[i % 3] + u[1] + h.byteOffset",
    ],
    [
      "BigInts",
      `${bytes} const w = BigInt64Array.of(d.getBigInt64(3)); d.setBigUint64(6, w[0] >> 9n); return new Int32Array(w.buffer)[1] + d.getInt32(9)`,
    ],
    [
      "both byte orders",
      `${bytes} return d.getInt16(1) + d.getUint32(0, true) + d.getInt8(3) + d.getFloat64(4, true) + d.getUint16(10, v > 0)`,
    ],
    [
      "offsets that vary",
      `${bytes} d.setFloat32(i, v); d.setFloat64(12, i / 3); d.setInt16(i + 3, v, true); return d.getInt32(i + 2, i % 2) + d.getFloat64(12)`,
    ],
  ])("%s", (_name, text) => expectAsJavaScript(text));
});

test.each([
  "const f = new Float32Array(1), u = new Uint32Array(f.buffer); f[0] = x[i]; y[i] = u[0]",
  "const d = new DataView(new ArrayBuffer(4)); d.setFloat32(0, x[i], true); y[i] = d.getUint32(0, true)",
  "const d = new DataView(new ArrayBuffer(4)); d.setFloat32(0, x[i]); y[i] = d.getUint32(0)",
])("only a bit cast is left of: %s", (text) => {
  const kinds: string[] = [];
  const { ir } = compile(fromText({ x: "f32[]", y: "u32[]" }, text), 4, { x: { length: 4 }, y: { length: 4 } });
  walk(ir.body, ({ kind, op }) => kinds.push(op ?? kind));
  expect(kinds.filter((kind) => kind !== "convert")).toEqual(["input", "load", "bitcast", "store"]);
});

test("an offset outside a DataView is BOUNDS", () => {
  const error = failure(fromText(PARAMS, "new DataView(new ArrayBuffer(8)).getInt32(i)"), 6, {
    a: INPUT,
    out: new Float64Array(6),
  });
  expect(error).toMatchObject({ code: "BOUNDS", message: expect.stringMatching(/offset 5 /) });
});

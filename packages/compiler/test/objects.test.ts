/** Objects are copied where paths join, so a program that could tell must be refused, and every other must be right. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { run } from "./support/run.ts";
import { fromText } from "./support/text.ts";

const ITEMS = 16;
const RUNS = 120;
const spelt = (spell, ...parts) => fc.tuple(...parts).map((texts) => spell(...texts));
const name = fc.constantFrom("p", "q", "r", "box.held", "list[0]", "list[h & 1]", "list[1]");
const condition = fc.constantFrom("i & 1", "i & 2", "i & 4", "h & 2", "h % 3");
const object = fc.oneof(
  name,
  fc.constant("make(h % 100)"),
  spelt((a) => `{ ...${a} }`, name),
  spelt((a) => `{ v: 7, inner: ${a}.inner }`, name),
  spelt((c, a, b) => `(${c} ? ${a} : ${b})`, condition, name, name),
  spelt((a, b) => `larger(${a}, ${b})`, name, name),
);
const field = spelt((a, f) => `${a}.${f}`, name, fc.constantFrom("v", "v", "inner.w"));
const simple = fc.oneof(
  spelt((a, b) => `${a} = ${b};`, name, object),
  spelt((f) => `${f} += 1 + (h & 3);`, field),
  spelt((f) => `see(${f});`, field),
  spelt((a, b) => `[${a}, ${b}] = [${b}, ${a}];`, name, name),
  spelt((a, b) => `${a}.inner = ${b}.inner;`, name, name),
  spelt((a, b) => `see(${a} === ${b} ? 1 : 2);`, name, name),
);

function statements(depth: number, inLoop: boolean) {
  const nested = () => [
    spelt(
      (c, a, b) => `if (${c}) { ${a} } else { ${b} }`,
      condition,
      ...[0, 1].map(() => statements(depth - 1, inLoop)),
    ),
    spelt((a) => `for (let c = 0; c < i >> 2; c++) { ${a} }`, statements(depth - 1, true)),
    spelt((a, b) => `{ const kept = ${a}; ${b} see(kept.v); }`, object, statements(depth - 1, inLoop)),
  ];
  const jump = spelt(
    (c, a, to) => `if (${c}) { ${a} ${to}; }`,
    condition,
    simple,
    fc.constantFrom("break", "continue"),
  );
  const one = fc.oneof(simple, simple, simple, ...(depth > 0 ? nested() : []), ...(inLoop ? [jump] : []));
  return fc.array(one, { minLength: 1, maxLength: 3 }).map((list) => list.join(" "));
}

const PROLOGUE = `
  let h = i;
  const see = (value) => { h = (h * 31 + value) & 0xffff };
  const make = (v) => ({ v, inner: { w: v + 1 } });
  const larger = (a, b) => { if (a.v > b.v) return a; return b };
  let p = make(i), q = make(5), r = make(9);
  const box = { held: make(20) }, list = [make(30), make(40)];`;

test("objects under several names give JavaScript's answer or are refused", () => {
  let answered = 0;
  const property = fc.property(statements(2, false), fc.array(field, { minLength: 2, maxLength: 4 }), (body, shown) => {
    const text = `${PROLOGUE} ${body} ${shown.map((each) => `see(${each});`).join(" ")} out[i] = h;`;
    const [out, expected] = [new Int32Array(ITEMS), new Int32Array(ITEMS)];
    const plain = new Function("out", "i", text);
    for (let i = 0; i < ITEMS; i++) plain(expected, i);
    try {
      run(fromText({ out: "i32[]" }, text), ITEMS, { out });
    } catch (error) {
      if (/another name|whether these two are the same/.test(error.message)) return;
      throw error;
    }
    answered++;
    expect(out).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: RUNS });
  expect(answered).toBeGreaterThan(RUNS / 2);
});

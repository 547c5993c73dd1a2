// Random kernels made of what the grid's passes look for: rows, records, counted loops, gathers and tallies.
import fc from "fast-check";
import { expect, it } from "vitest";
import { fromText } from "../support/text.ts";
import { bothWays, TINY } from "./support.ts";

const TARGET = { ...TINY, threads: 2, subgroupWidth: 1, unrollsArithmetic: true };
const PARAMS = { a: "i32[]", b: "u8[]", y: "i16[]", z: "i32[]", bins: "i32[]", w: "i32" };

const one = (...texts) => fc.constantFrom(...texts);
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === "string" ? one(part) : part))).map((all) => all.join(""));
const field = one(0, 1, 2, 3).map((at) => `y[4 * p + ${at}]`);

function statements(k, depth) {
  const index = one(
    "p",
    "p + 1",
    "Math.max(p - 1, 0)",
    "4 * p + 2",
    k,
    `${k} + 3`,
    `i * w + ${k}`,
    `${k} * w + j`,
    `a[${k}]`,
  );
  const load = joined(one("a", "b"), "[", index, "]");
  const kinds = [
    joined("s = (Math.imul(s, 3) + ", load, ") | 0;"),
    joined(field, " = s + ", fc.oneof(field, load), ";"),
    joined("for (let e = 0; e < 4; e++) y[4 * p + e] += ", load, ";"),
    joined("atomicAdd(bins, ", load, ", s & 3);"),
  ];
  if (depth > 0) kinds.push(joined("if (", fc.oneof(load, one(k)), " > 17) ", one("break;", "continue;", "return;")));
  if (depth < 2) {
    const counter = `k${depth}`;
    const [start, end, step] = [one(0, 1, "b[p] & 3"), one("< 9", "< w", "<= j", "< a[p]"), one(1, 1, 4)];
    const head = joined(`for (let ${counter} = `, start, `; ${counter} `, end, `; ${counter} += `, step, ") {");
    kinds.push(...Array(2).fill(joined(head, statements(counter, depth + 1), "}")));
  }
  return fc.array(fc.oneof(...kinds), { minLength: 1, maxLength: 3 }).map((list) => list.join("\n"));
}

it("changes neither a result nor whether a check fails", () => {
  const seen = { faults: 0, wide: 0 };
  const property = fc.property(statements("0", 0), one(8, 10, 16), one(600, 20, 12), (text, w, length) => {
    const made = fromText(PARAMS, `const p = i * w + j; let s = p;\n${text}\nz[p] = s;`);
    const filled = (Type, count) => Type.from({ length: count }, (_, at) => (at * 7) % 23);
    const inputs = { a: filled(Int32Array, length), b: filled(Uint8Array, 600), w };
    const outputs = { y: filled(Int16Array, 8 * w), z: new Int32Array(2 * w), bins: new Int32Array(23) };
    const { grid, plain, widest } = bothWays(
      made,
      [2, w],
      { ...inputs, ...outputs },
      { target: TARGET, residentTeams: 1 },
    );
    expect(grid).toEqual(plain);
    seen.faults += Number(plain.faulted);
    seen.wide += Number(widest > 1);
  });
  fc.assert(property, { seed: 8, numRuns: 120 });
  expect(Math.min(seen.faults, seen.wide, 120 - seen.faults)).toBeGreaterThan(10);
});

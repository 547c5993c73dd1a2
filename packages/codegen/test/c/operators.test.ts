import { arraysIn, Builder, constant } from "@offload-ts/compiler/ir";
import { expect, test } from "vitest";
import { onEachMachine, reference } from "./harness.ts";

const REALS = [
  0,
  -0,
  1,
  -1,
  0.5,
  1.5,
  -2.5,
  3.75,
  1e-40,
  2 ** 24 + 2,
  -(2 ** 31),
  2 ** 32 - 256,
  1e30,
  Infinity,
  -Infinity,
  NaN,
];
const WHOLES = [
  0,
  1,
  -1,
  2,
  3,
  -7,
  31,
  255,
  65536,
  123456789,
  -987654321,
  2 ** 31 - 1,
  -(2 ** 31),
  2 ** 32 - 1,
  2 ** 40 + 1,
  -(2 ** 52),
];
const TYPES = ["i32", "u32", "i64", "f32", "f64"];
const SPANS = { i32: [-(2 ** 31), 2 ** 31], u32: [0, 2 ** 32], i64: [-(2 ** 63), 2 ** 63] };
const ITEMS = 16 * 16;

/** Emits every operator on every type, and gives each result with its name. Unspecified results are replaced by 0. */
function everyOperator(b, operands) {
  const results = [];
  for (const type of TYPES) {
    const [x, y] = operands(type);
    const real = type.startsWith("f");
    const add = (name, value, defined) =>
      results.push({ name: `${name} ${type}`, value: defined ? b.select(defined, value, 0) : value });
    for (const op of ["add", "sub", "mul", "min", "max", ...(real ? ["div"] : ["and", "or", "xor"])])
      add(op, b.op(op, x, y));
    for (const op of ["neg", "abs", ...(real ? ["sqrt", "floor", "ceil", "trunc", "nearest"] : ["not"])])
      add(op, b.op(op, x));
    for (const op of ["eq", "ne", "lt", "le"]) add(op, b.select(b.op(op, x, y), x, constant(type, 9)));
    for (const op of ["min", "max"]) for (const bound of [0, 2]) add(`${op} ${bound}`, b.op(op, x, bound));
    if (real) add("mulAdd", b.op("mulAdd", x, y, b.op("div", x, 3)));
    if (real) add("bitcast", b.bitcast(x, type === "f32" ? "i32" : "i64"), b.op("eq", x, x));
    for (const half of ["F16", "BF16"]) {
      if (type === "f32") add(`to${half}`, b.compute(`to${half}`, "i32", [x]), b.op("eq", x, x));
      if (type === "i32") add(`from${half}`, b.compute(`from${half}`, "f32", [b.op("and", b.op("xor", x, y), 0xffff)]));
    }
    if (type === "u32") add("clz", b.op("clz", x));
    if (type === "u32") add("mulHigh", b.op("mulHigh", x, y));
    for (const op of real ? [] : ["shl", "shr"]) {
      add(op, b.op(op, x, b.op("and", y, 31)));
      add(`${op} 5`, b.op(op, x, 5));
    }
    for (const op of real ? [] : ["div", "rem"]) {
      const overflows = b.op("and", b.op("eq", b.op("add", y, 1), 0), b.op("eq", x, SPANS[type][0]));
      add(op, b.op(op, x, y), b.op("and", b.op("ne", y, 0), b.op("not", overflows)));
      add(`${op} 7`, b.op(op, x, 7));
      add(`${op} of a byte`, b.op(op, b.op("and", x, 255), 9));
    }
    for (const to of TYPES.filter((other) => other !== type)) {
      const [least, limit] = (real && SPANS[to]) || [];
      add(`to ${to}`, b.convert(x, to), limit && b.op("and", b.op("le", least, x), b.op("lt", x, limit)));
    }
  }
  return results;
}

function kernel() {
  const b = new Builder();
  const array = (param) => ({
    id: b.id(),
    name: "",
    space: "global",
    element: "f64",
    param,
    group: param,
    readOnly: param < 2,
  });
  const [reals, wholes, out] = [0, 1, 2].map(array);
  const i = b.input({ what: "thread", axis: 0 }, "i32");
  const results = everyOperator(b, (type) =>
    [b.op("and", i, 15), b.op("and", b.op("shr", i, 4), 15)].map((index) =>
      b.convert(type.startsWith("f") ? b.load(reals, index) : b.convert(b.load(wholes, index), "i64"), type),
    ),
  );
  results.forEach(({ value }, at) => {
    // Folding an i64's halves together keeps all its bits in play.
    const narrowed =
      value.type === "i64" ? b.convert(b.op("add", b.op("mul", b.op("shr", value, 32), 31), value), "i32") : value;
    b.store(out, b.op("add", i, at * ITEMS), b.convert(narrowed, "f64"));
  });
  const params = [0, 1, 2].map(() => ({ name: "", array: true, type: "f64" }));
  // One team is a whole number of steps, so the body is compiled only once.
  const rest = {
    threads: [ITEMS, 1, 1],
    rank: 1,
    reductions: [],
    sources: [],
    arrays: arraysIn(b.list),
    nextId: b.nextId,
  };
  return { names: results.map(({ name }) => name), ir: { name: "", params, body: b.list, ...rest } };
}

const { names, ir } = kernel();
const range = [1, 1, 1];
const args = [Float64Array.from(REALS), Float64Array.from(WHOLES), new Float64Array(names.length * ITEMS)];

const expected = [false, true].map((fused) => reference(ir, range, args, fused).args[2]);

function differences(found, wanted) {
  const wrong = [...found.keys()].filter((at) => !Object.is(found[at], wanted[at]));
  return wrong
    .slice(0, 20)
    .map((at) => `${names[Math.floor(at / ITEMS)]} #${at % ITEMS}: ${found[at]}, not ${wanted[at]}`);
}

onEachMachine(({ execute, isa }) => {
  const layouts = isa === "generic" || isa === "avx2" ? ["rows", "scalar"] : ["rows"];
  test.each(layouts)("every operator agrees with the interpreter on awkward operands, in %s", (layout) => {
    const wanted = expected[Number(isa !== "generic" && isa !== "sse4")];
    expect(differences(execute(ir, range, args, { layout, optimise: "-O0" }).args[2], wanted)).toEqual([]);
  });
});

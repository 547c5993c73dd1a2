import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { kernel } from "@offload-ts/compiler";
import { Builder, constant } from "@offload-ts/compiler/ir";
import { DEFINITION } from "@offload-ts/core/internal";
import { describe, expect, it } from "vitest";
import { needs } from "../../../../test-support/tools.ts";
import { emitPtx } from "../../src/ptx/index.ts";

const HOPPER = { capability: 90, teamMemoryBytes: 227 * 1024 };

/** For a launch of 1000 items, or teams, in which every array has 1000 elements and every scalar is 3. */
function ptxOf(made, target = HOPPER) {
  const definition = made[DEFINITION];
  const values = definition.params.map(({ array, type }) => (array ? 1000 : type === "bool" ? 1 : 3));
  const { ir } = definition.specialise({ rank: 1, range: [1000, 1, 1], values, aliases: undefined, aligned: true });
  return emitPtx(ir, target);
}

const triad = kernel({ a: "f32[]", b: "f32[]", c: "f32[]", s: "f32" }, ({ a, b, c, s }, { i }) => {
  a[i] = b[i] + s * c[i];
});

const waves = kernel({ x: "f32[]" }, ({ x }, { i }) => Math.sin(x[i]) * Math.exp(x[i]) + Math.sqrt(x[i]) / i, {
  reduce: "+",
});

const everything = kernel(
  { bytes: "i8[]", counts: "u32[]", reals: "f32[]", wide: "f64[]", flag: "bool", n: "i32" },
  ({ bytes, counts, reals, wide, flag, n }, item) => {
    const { thread, shared, barrier } = item;
    const table = [1.5, 2.5, Number.POSITIVE_INFINITY];
    const [row, sums, own] = [shared("i32", 70), shared("f32", 2), new Int16Array(4)];
    own[thread.x & 3] = bytes[counts[thread.x]];
    row[thread.x] = own[n];
    barrier();
    item.atomicMin(row, 0, item.atomicExchange(counts, 1, 2) + item.atomicCompareExchange(row, 1, 0, 5));
    item.atomicAdd(reals, 0, table[n - 1]);
    item.atomicAdd(sums, 1, item.atomicAdd(wide, 0, 1));
    while (flag && item.atomicXor(counts, 0, 1) !== 0) console.log("waiting", row[0], wide[1]);
    if (n > 5) throw new Error("too many");
    return { whole: row[2], least: wide[thread.x], bits: row[3] };
  },
  { threads: [35, 2], reduce: { whole: "+", least: "min", bits: "|" } },
);

const roomy = kernel(
  { x: "f32[]" },
  ({ x }, { thread, shared, barrier }) => {
    const [first, second] = [shared("f32", 9000), shared("f32", 9000)];
    first[thread.x] = second[thread.x] = x[thread.x];
    barrier();
    x[thread.x] = first[63 - thread.x] + second[0];
  },
  { threads: [64] },
);

/** Each operator, on each type that it takes, with registers and with literals. */
function everyOperator() {
  const builder = new Builder();
  const [integers, reals] = [
    ["i32", "u32", "i64"],
    ["f32", "f64"],
  ];
  const numbers = [...integers, ...reals];
  const words = { id: builder.id(), name: "", space: "global", element: "u32", param: 0, group: 0, readOnly: false };
  let next = 0;
  const word = () => builder.load(words, constant("i32", next++));
  const some = (type) => (type === "bool" ? builder.op("lt", word(), 7) : builder.convert(word(), type));
  const keep = (value) => {
    const number = value.type === "bool" ? builder.select(value, word(), 0) : builder.convert(value, "u32");
    builder.store(words, some("i64"), number);
  };
  const groups = [
    ["neg abs", 1, numbers],
    ["add sub mul div min max eq ne lt le", 2, numbers],
    ["rem shl shr", 2, integers],
    ["and or xor", 2, [...integers, "bool"]],
    ["not", 1, [...integers, "bool"]],
    ["clz", 1, ["i32", "u32"]],
    ["mulHigh", 2, ["u32"]],
    ["sqrt floor ceil trunc nearest", 1, reals],
    ["mulAdd", 3, reals],
  ];
  for (const [names, arity, types] of groups) {
    for (const op of names.split(" ")) {
      for (const type of types) {
        const operands = Array.from({ length: arity }, () => some(type));
        keep(builder.op(op, ...operands));
        if (arity > 1) keep(builder.op(op, ...operands.with(-1, type === "bool" ? 1 : 5)));
      }
    }
  }
  for (const from of numbers) for (const to of numbers) keep(builder.convert(some(from), to));
  for (const type of [...numbers, "bool"]) keep(builder.select(some("bool"), some(type), 0));
  keep(builder.bitcast(builder.bitcast(some("f32"), "i32"), "f32"));
  keep(builder.bitcast(builder.bitcast(some("f64"), "i64"), "f64"));
  for (const half of ["F16", "BF16"]) {
    keep(builder.compute(`to${half}`, "i32", [some("f32")]));
    keep(builder.compute(`from${half}`, "f32", [some("i32")]));
  }
  const params = [{ name: "words", array: true, type: "u32" }];
  const shape = { name: "", params, threads: [1, 1, 1], rank: 1, aligned: true, reductions: [], sources: [] };
  return { ...shape, arrays: [words], body: builder.list, nextId: builder.nextId };
}

describe("emitPtx", () => {
  it("reads and writes 16 bytes at a time, and reads through the read-only cache", () => {
    const { text } = ptxOf(triad);
    expect(text.match(/ld\.global\.nc\.v4\.f32/g)).toHaveLength(2);
    expect(text.match(/st\.global\.v4\.f32/g)).toHaveLength(1);
  });

  it("joins two neighbours where there are no four", () => {
    const swap = kernel(
      { x: "f32[]", y: "f32[]" },
      ({ x, y }, { thread }) => {
        [y[2 * thread.x], y[2 * thread.x + 1]] = [x[6 * thread.x + 1], x[6 * thread.x]];
      },
      { threads: [64] },
    );
    expect(ptxOf(swap).text.match(/(ld|st)\.global(\.nc)?\.v2\.f32/g)).toHaveLength(2);
  });

  it("puts the constant part of an index into the instruction, unless it is negative", () => {
    const near = kernel(
      { x: "f32[]", y: "f32[]" },
      ({ x, y }, { thread }) => {
        y[thread.x] = thread.x < 3 ? x[2 * (thread.x + 5) + 1] : x[thread.x - 3];
      },
      { threads: [64] },
    );
    const offsets = [...ptxOf(near).text.matchAll(/ld\.global\.nc.*\+(\d+)\]/g)].map(([, bytes]) => Number(bytes));
    expect(offsets.toSorted()).toEqual([0, 44]);
  });

  it("hides a clamp from ptxas, which fuses it wrongly", () => {
    const clamp = kernel({ x: "i32[]" }, ({ x }, { i }) => {
      x[i] = Math.max(0, Math.min(x[i], 3));
    });
    const { text } = ptxOf(clamp);
    const [, inner] = /min\.s32 (%r\d+)/.exec(text);
    expect(text).toContain("max.s32");
    expect(text).not.toMatch(new RegExp(`max\\.s32.* (0|${inner})[,;]`));
  });

  it("names the rounding of every real operation, and keeps an f32 kernel free of f64", () => {
    const { text } = ptxOf(waves);
    expect(text).toMatch(/fma\.rn\.f32/);
    expect(text).not.toMatch(/\b(add|sub|mul|div|sqrt)\.f32|(?<!ex2\.approx)\.ftz|\w\.f64/);
  });

  it("holds none of the user's words", () => {
    const named = kernel(
      { secretArray: "f32[]" },
      ({ secretArray }, { i }) => {
        const secretTable = [1, 2, 3];
        console.log("secret\n}; trap;", secretTable[secretArray[i] | 0]);
        throw new Error("secret");
      },
      { name: 'secret"\n' },
    );
    expect(ptxOf(named).text).not.toMatch(/secret/i);
  });

  it("gives the line and column of each access", () => {
    const program = triad[DEFINITION].specialise({ rank: 1, range: [1, 1, 1], values: [1, 1, 1, 1], aligned: true });
    const [, file, line, column] = /\.loc (\d+) (\d+) (\d+)\n(?:.*\n){2} {2}ld\.global\.nc/.exec(ptxOf(triad).text);
    expect(program.ir.sources[file - 1].text.split("\n")[line - 1].slice(column - 1)).toMatch(/^b\[i\]/);
  });

  it("makes team memory dynamic above 48 KiB, and refuses more than the GPU has", () => {
    expect(ptxOf(roomy).signature.sharedBytes).toBe(72_000);
    expect(() => ptxOf(roomy, { capability: 75, teamMemoryBytes: 65_536 })).toThrow(/72000 bytes of team memory/);
  });
});

describe.runIf(needs("ptxas"))("ptxas", () => {
  function assemble(text, capability) {
    const folder = mkdtempSync(join(tmpdir(), "offload-ptx-"));
    writeFileSync(join(folder, "k.ptx"), text);
    const flags = [`-arch=sm_${capability}`, "--warning-as-error", "k.ptx"];
    const { status, stderr } = spawnSync("ptxas", flags, { cwd: folder, encoding: "utf8" });
    rmSync(folder, { recursive: true });
    return { status, stderr };
  }

  it.each([
    ["f16", 4096, 90, 227],
    ["bf16", 4096, 86, 99],
    ["f16", 4095, 80, 163],
  ])("takes a product of %s and side %i on the matrix units of sm_%i", (type, n, capability, kibibytes) => {
    const product = kernel({ c: `${type}[]`, a: `${type}[]`, b: `${type}[]`, n: "i32" }, ({ c, a, b, n }, { i, j }) => {
      let sum = 0;
      for (let k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    });
    const launch = { rank: 2, range: [n, n, 1], values: [n * n, n * n, n * n, n], aliases: undefined, aligned: true };
    const { proposed, plain, alternatives } = product[DEFINITION].specialise(launch).offer("matrices", launch);
    expect([plain, alternatives]).toEqual([undefined, undefined]);
    const { text } = emitPtx(proposed.program.ir, { capability, teamMemoryBytes: kibibytes * 1024 });
    expect(text).toContain(`mma.sync.aligned.m16n8k16.row.col.f32.${type}.${type}.f32`);
    expect(text.includes("cp.async.cg")).toBe(n % 8 === 0);
    expect(assemble(text, capability)).toEqual({ status: 0, stderr: "" });
  });

  it.each([75, 90, 120])("assembles every operator and statement for sm_%d", (capability) => {
    const target = { ...HOPPER, capability };
    const kernels = [triad, waves, everything, roomy].map((made) => ptxOf(made, target));
    for (const { text } of [...kernels, emitPtx(everyOperator(), target)]) {
      expect(assemble(text, capability)).toEqual({ status: 0, stderr: "" });
    }
  });
});

import { struct } from "@offload-ts/core";
import { DEFINITION } from "@offload-ts/core/internal";
import { describe, expect, test } from "vitest";
import { walk } from "../src/ir/index.ts";
import { compile, failure, run } from "./support/run.ts";
import { fromText } from "./support/text.ts";

const [M, N, K] = [256, 320, 192];
const matrix = (shape: number[], stride?: number[]) => ({ data: new Float32Array(shape[0] * shape[1]), shape, stride });
const SHAPED = { a: "f32[][]", b: "f32[][]", c: "f32[][]" };
const FLAT = { n: "i32", t: "i32", a: "f32[]", b: "f32[]", c: "f32[]" };

/** What decides a launch's speed: its schedules, its checks, and the accesses and loops that are left. */
function outlineOf(kernel, range: number[], given) {
  const program = compile(kernel, range, given);
  const { kernel: flat, args } = kernel[DEFINITION].bind(given) ?? { kernel, args: given };
  const values = flat[DEFINITION].params.map(({ name }) => args[name].length ?? args[name]);
  const launch = { rank: range.length, range: [range[0], range[1] ?? 1, 1], values, aligned: true };
  const work: string[] = [];
  walk(program.ir.body, ({ kind, reductions }) => {
    if (!["compute", "input", "get", "set"].includes(kind)) work.push(`${kind} ${reductions?.length}`);
  });
  const { canFault, ir } = program;
  return { canFault, work, traversal: ir.traversal, schedule: program.offer("grid", launch)?.proposed.name };
}

describe("a kernel on shaped arrays is compiled as its flat twin", () => {
  const product = "let s = 0; for (let p = 0; p < a[i].length; p++) s += a[i][p] * b[p][j]; c[i][j] = s;";
  const flatProduct = (b: string) =>
    `let s = 0; for (let p = 0; p < t; p++) s += a[i * t + p] * b[${b}]; c[i * n + j] = s;`;
  test.each([
    ["a product", [M, N], product, flatProduct("p * n + j"), {}],
    ["a transposed product", [M, N], product, flatProduct("j * t + p"), { b: matrix([K, N], [1, K]) }],
    [
      "the normalisation of rows",
      [M],
      "let s = 0; for (const v of c[i]) s += v; for (let p = 0; p < c[i].length; p++) c[i][p] /= s;",
      "let s = 0; for (let p = 0; p < n; p++) s += c[i * n + p]; for (let p = 0; p < n; p++) c[i * n + p] /= s;",
      {},
    ],
    ["an update", [K, N], "c[i][j] += b[i][j];", "c[i * n + j] += b[i * n + j];", {}],
    ["a transposition", [K, K], "c[i][j] = a[j][i];", "c[i * n + j] = a[j * t + i];", {}],
  ])("%s", (_, range, shaped, flat, change) => {
    const args = { a: matrix([M, K]), b: matrix([K, N]), c: matrix([M, N]), ...change };
    const twin = outlineOf(fromText(FLAT, flat), range, { n: N, t: K, a: args.a.data, b: args.b.data, c: args.c.data });
    expect(outlineOf(fromText(SHAPED, shaped), range, args)).toEqual({ ...twin, canFault: false });
  });

  test("a loop over a row needs no check, whatever the row's length", () => {
    const sum = fromText({ a: "f32[][]", c: "f32[]" }, "for (const row of a) for (const v of row) c[0] += v;");
    const checks: string[] = [];
    for (const { ir, description } of sum[DEFINITION].variants()) {
      walk(ir.body, ({ kind, site }) => kind === "fault" && checks.push(description.sites[site].parts.join("")));
    }
    expect(checks.filter((text) => text.includes("`c`")).length).toBeGreaterThan(0);
    expect(checks.filter((text) => /`(a|row)`/.test(text))).toEqual([]);
  });

  test("a loop's bound is not loaded ahead of its own check", () => {
    const count = fromText({ a: "i32[][]", at: "i32" }, "for (let p = 0; p < a[0][at]; p++) a[1][0] += p;");
    const a = { data: Int32Array.of(3, 2 ** 30, 2 ** 30, 0, 0, 0), shape: [2, 1], stride: [3, 1] };
    expect(failure(count, 1, { a, at: 1 })).toMatchObject({ code: "BOUNDS" });
    run(count, 1, { a, at: 0 });
    expect(a.data[3]).toBe(3);
  });
});

describe("structs", () => {
  const Point = struct({ x: "f32", y: "f32" });
  const Body = struct({ mass: "f32", id: "u32", at: Point });
  const params = { bodies: Body.array, others: Body.array, a: "f32[][]", wind: Point };
  const args = { bodies: Body.alloc(4), others: Body.alloc(4), a: matrix([2, 2]), wind: { x: 1, y: 2 } };

  test("fields of one width become one array, so that they are loaded together", () => {
    const { ir } = compile(fromText(params, "bodies[i].mass += bodies[i].id"), 4, args);
    expect(ir.arrays.map(({ element }) => element)).toEqual(["u32"]);
  });

  test("the copy of a replaced element costs nothing unless it is used", () => {
    const { ir } = compile(
      fromText(params, "const old = bodies[i]; bodies[i] = { mass: 1, id: 2, at: wind }"),
      4,
      args,
    );
    walk(ir.body, ({ kind }) => expect(kind).not.toBe("load"));
  });

  test.each([
    ["bodies[i].speed = 1", /no `speed`: the struct has mass, id, at/],
    ["bodies[i].mass = bodies[i].weight", /no `weight`/],
    ["bodies[i].mass = bodies[i].at", /a struct in `bodies`\. Use one of its fields: write `\.x`/],
    ["bodies[i] = 1", /An object with the fields \{ mass: f32.* but this is a number/],
    ["bodies[i] = { mass: 1, at: wind }", /all its fields, but `id` is undefined/],
    ["atomicAdd(bodies, i, 1)", /are structs\. Give one of them, and a field/],
    ['atomicAdd(bodies[i], "at", 1)', /the name of a number in it: "mass", "id"/],
    ["bodies[i].id = bodies[0] === others[0]", /cannot tell whether these two are the same/],
    ["wind.x = 1", /cannot change/],
    ["a[i] = a[0]", /are rows\. Give an index for each axis/],
  ])("COMPILE names the way out for %s", (text, message) => {
    expect(failure(fromText(params, text), 1, args)).toMatchObject({
      code: "COMPILE",
      message: expect.stringMatching(message),
    });
  });
});

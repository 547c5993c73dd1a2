import { test, testIf, topic } from "../../harness/case.ts";
import { everyElement, refuses, same, word } from "../../harness/check.ts";
import { f32s, f64s, i32s, u8s } from "../../harness/data.ts";
import { compiler, f64, ieee, type Need } from "../../harness/needs.ts";
import { kernel, untypedKernel, untypedRun } from "../../harness/trial.ts";
import { add } from "./kernels.ts";

const scalars = kernel(
  { real: "f32", signed: "i32", unsigned: "u32", flag: "bool", src: "f32[]", y: "i32[]" },
  ({ real, signed, unsigned, flag, src, y }) => {
    src[0] = real;
    y[0] = signed;
    y[1] = Math.floor(unsigned / 2);
    y[2] = flag ? 1 : 2;
  },
);

const valid = () => ({ real: 1, signed: 1, unsigned: 1, flag: true, src: f32s(1), y: i32s(3) });

const sharedBuffers: Need = () => (typeof SharedArrayBuffer === "undefined" ? "SharedArrayBuffer" : undefined);

export const launchArguments = topic(
  "arguments",
  [compiler],
  [
    test("scalars of every type, at the ends of their ranges", async (t) => {
      await t.agrees(scalars, 1, { ...valid(), real: 0.1, signed: -(2 ** 31), unsigned: 2 ** 32 - 1 });
      await t.agrees(scalars, 1, { ...valid(), real: -3e38, signed: 2 ** 31 - 1, unsigned: 0, flag: false });
    }),

    testIf([ieee], "special values as scalars", async (t) => {
      for (const real of [NaN, -Infinity, -0, 1e-42, 1e39]) await t.agrees(scalars, 1, { ...valid(), real });
    }),

    testIf([f64], "an f64 scalar after a 4-byte one", (t) =>
      t.agrees(
        kernel({ n: "i32", a: "f64", on: "bool", b: "f64", y: "f64[]" }, ({ n, a, on, b, y }) => {
          y[n] = on ? a - b : 0;
        }),
        1,
        { n: 1, a: 0.1, on: true, b: 2 ** -50, y: f64s(2) },
      ),
    ),

    test("scalars are read at the call", async ({ device }) => {
      const args = { amount: 1, x: i32s(1) };
      for (; args.amount <= 8; args.amount *= 2) device.run(add, 1, args);
      await device.finish();
      same(args.x, [15]);
    }),

    test("a wrong or missing argument is refused by name", async ({ device }) => {
      const wrong: [string, unknown][] = [
        ["src", 5],
        ["src", [1]],
        ["src", f64s(1)],
        ["src", undefined],
        ["src", new ArrayBuffer(4)],
        ["y", new Uint32Array(3)],
        ["real", "1"],
        ["real", f32s(1)],
        ["real", undefined],
        ["signed", 1.5],
        ["signed", 2 ** 31],
        ["signed", NaN],
        ["unsigned", -1],
        ["unsigned", 2 ** 32],
        ["flag", "true"],
      ];
      for (const [name, value] of wrong) {
        const args = valid();
        await refuses(() => untypedRun(device, scalars, 1, { ...args, [name]: value }), "ARGUMENT", word(name));
        everyElement(args.y, 0, "y");
      }
      await refuses(() => untypedRun(device, scalars, 1, undefined), "ARGUMENT");
      await refuses(() => untypedRun(device, () => {}, 1, {}), "ARGUMENT", "kernel");
    }),

    test("a detached or resizable buffer is refused", async ({ device }) => {
      const detached = new Int32Array(4);
      structuredClone(detached.buffer, { transfer: [detached.buffer] });
      await refuses(() => device.run(add, 0, { amount: 1, x: detached }), "ARGUMENT", word("x"), "detached");
      const resizable = new Int32Array(Reflect.construct(ArrayBuffer, [16, { maxByteLength: 32 }]) as ArrayBuffer);
      await refuses(() => device.run(add, 4, { amount: 1, x: resizable }), "ARGUMENT", word("x"), "resizable");
    }),

    test("a subclass of Uint8Array, as Buffer is, counts as u8", async (t) => {
      class Bytes extends Uint8Array {}
      const invert = kernel({ x: "u8[]" }, ({ x }, { i }) => void (x[i] = ~x[i]));
      await t.agrees(invert, 5, { x: new Bytes(u8s(16, (i) => i).buffer as ArrayBuffer, 3, 5) });
    }),

    testIf([sharedBuffers], "an array over a SharedArrayBuffer", (t) =>
      t.agrees(add, 5, { amount: 3, x: new Int32Array(new SharedArrayBuffer(32), 4, 5) }),
    ),

    test("twenty arrays", (t) => {
      const names = Array.from({ length: 20 }, (_, index) => `a${index}`);
      const body = new Function(
        "p",
        "{ i }",
        `p.a0[i] = ${names.map((name, index) => `p.${name}[i] * ${index}`).join(" + ")}`,
      );
      const many = Reflect.apply(kernel, undefined, [Object.fromEntries(names.map((name) => [name, "i32[]"])), body]);
      return t.agrees(many, 3, Object.fromEntries(names.map((name, index) => [name, i32s([index, 1, -index])])));
    }),

    test("a malformed definition is refused", async () => {
      const body = (): void => {};
      await refuses(() => untypedKernel({ x: "float[]" }, body), "ARGUMENT", "float[]", "f32[]");
      await refuses(() => untypedKernel({}, "() => {}"), "ARGUMENT", "function");
      await refuses(() => untypedKernel({}, body, { reduce: "sum" }), "ARGUMENT", "sum", "+");
      await refuses(() => untypedKernel({}, body, { threads: [0] }), "ARGUMENT", "threads");
      await refuses(() => untypedKernel({}, body, { real: "f16" }), "ARGUMENT", "real");
    }),
  ],
);

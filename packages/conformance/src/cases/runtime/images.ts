import { kernelFromImages } from "@offload-ts/core";
import { test, testIf, topic } from "../../harness/case.ts";
import { refuses, same } from "../../harness/check.ts";
import { f32s, i32s, u8s, u32s } from "../../harness/data.ts";
import { compiler, copies, image } from "../../harness/needs.ts";
import { kernel } from "../../harness/trial.ts";
import { CONSTRUCTED_PTX, scalePtx, TOOLS_PTX } from "./ptx.ts";

const SCALE = { entry: "scale", params: { x: "f32[]", n: "i32" } } as const;
const ONE_TEAM = { teams: [1], threads: [32] } as const;

const scaleFrom = (...images: string[]) => kernelFromImages({ ...SCALE, images });

const echo = () =>
  kernelFromImages({
    entry: "echo",
    params: { out: "u32[]", a: "f32", b: "i64", c: "u32", d: "f64", e: "u64", p: "u8[]" },
    access: { p: "read" },
    images: [TOOLS_PTX],
  });

const ECHOED = { a: 1.5, b: -2, c: 2 ** 32 - 1, d: 2, e: 2n ** 64n - 2n ** 32n + 7n };

export const images = topic(
  "PTX images",
  [image("ptx")],
  [
    test("an entry runs over teams and threads, from text or bytes", async ({ device }) => {
      const x = f32s(1000, (i) => i);
      for (const data of [scalePtx(3), new TextEncoder().encode(scalePtx(5)), { format: "ptx", data: scalePtx(-1) }]) {
        const scale = kernelFromImages({ ...SCALE, images: [data] });
        await device.run(scale, { teams: [8], threads: [128], sharedBytes: 0 }, { x, n: 999 });
      }
      same(
        x,
        f32s(1000, (i) => (i < 999 ? i * -15 : i)),
      );
    }),

    test("scalars of every width arrive, as bigints or safe integers", async ({ device }) => {
      const out = u32s(9);
      await device.run(echo(), { teams: [1], threads: [1] }, { ...ECHOED, out, p: u8s(1) });
      same(out.subarray(0, 8), u32s([-2, -1, 0, 0x40000000, 7, -1, 0x3fc00000, -1]));
      for (const wrong of [{ b: 2 ** 53 + 2 }, { b: 2n ** 63n }, { e: -1 }, { b: 0.5 }]) {
        await refuses(() => device.run(echo(), ONE_TEAM, { ...ECHOED, ...wrong, out, p: u8s(1) }), "ARGUMENT");
      }
    }),

    testIf(
      [copies],
      'a copy is 256-byte aligned, a subarray keeps its offset, and "read" saves the copy back',
      async ({ device }) => {
        const [out, bytes, made] = [u32s(9), u8s(1000), echo()];
        const offsetOf = async (p: Uint8Array): Promise<number> => {
          await device.run(made, { teams: [1], threads: [1] }, { ...ECHOED, out, p });
          return out[8];
        };
        const { bytesFromDevice } = device.stats();
        same(await offsetOf(bytes), 0, "the offset of a whole array");
        same(device.stats().bytesFromDevice - bytesFromDevice, out.byteLength, "the bytes copied back");
        same(await offsetOf(bytes.subarray(259)), 3, "the offset of a subarray");
        same(
          await device.data({ to: [bytes] }, () => offsetOf(bytes.subarray(77))),
          77,
          "the offset in a mapped array",
        );
      },
    ),

    test("dynamic team memory", async ({ device }) => {
      const reverse = kernelFromImages({ entry: "reverse", params: { x: "i32[]" }, images: [TOOLS_PTX] });
      const x = i32s(192, (i) => i);
      await device.run(reverse, { teams: [3], threads: [64], sharedBytes: 256 }, { x });
      same(
        x,
        i32s(192, (i) => i ^ 63),
      );
      const { teamMemoryBytes, threadsPerTeam } = device.manifest.limits;
      for (const range of [
        { ...ONE_TEAM, sharedBytes: teamMemoryBytes + 1 },
        { teams: [1], threads: [threadsPerTeam + 1] },
      ] as const) {
        await refuses(() => device.run(reverse, range, { x }), ["UNSUPPORTED", "ARGUMENT"]);
      }
    }),

    test("a module variable is a DeviceArray, and each module has its own", async ({ device }) => {
      const [first, second] = [scaleFrom(scalePtx(11)), scaleFrom(scalePtx(12))];
      const [counter, other] = [
        await device.global(first, "counter", "u32"),
        await device.global(second, "counter", "u32"),
      ];
      const seen = u32s(3);
      device.run(first, ONE_TEAM, { x: f32s(20), n: 20 });
      device.copy(seen.subarray(0, 1), counter);
      device.fill(counter, 100);
      device.run(first, ONE_TEAM, { x: f32s(20), n: 3 });
      device.copy(seen.subarray(1, 2), counter);
      await device.copy(seen.subarray(2), other);
      same(seen, [25, 103, 5]);
      await refuses(() => device.global(first, "absent", "u32"), "IMAGE", "absent");
    }),

    test("loading runs a module's constructors, once", async ({ device }) => {
      const [constructed, seen] = [
        kernelFromImages({ entry: "nothing", params: {}, images: [CONSTRUCTED_PTX] }),
        u32s(1),
      ];
      await device.run(constructed, ONE_TEAM, {});
      await device.run(constructed, ONE_TEAM, {});
      await device.copy(seen, await device.global(constructed, "state", "u32"));
      same(seen, [42]);
    }),

    test("the device takes the most specific image that it can run", async ({ device }) => {
      const [older, newer, future] = [scalePtx(2, "sm_50"), scalePtx(3, "sm_60"), scalePtx(4, "sm_990")];
      for (const scale of [scaleFrom(older, newer, future), scaleFrom(future, newer, older)]) {
        const x = f32s([1]);
        await device.run(scale, ONE_TEAM, { x, n: 1 });
        same(x, [3]);
      }
    }),

    test("where no image fits, the reason lists each target beside the device's", async ({ device }) => {
      const launch = () =>
        device.run(scaleFrom(scalePtx(2, "sm_980"), scalePtx(2, "sm_990")), ONE_TEAM, { x: f32s(1), n: 1 });
      await refuses(launch, ["IMAGE", "UNSUPPORTED"], "sm_980", "sm_990", device.manifest.architecture);
    }),

    test("a wrong entry, wrong `params` and damaged text are IMAGE errors", async ({ device }) => {
      const x = i32s(32);
      const launch = (entry: string, params: object, text: string) => () =>
        device.run(kernelFromImages({ entry, params, images: [text] } as never), ONE_TEAM, { x, n: 1 } as never);
      await refuses(launch("revers", { x: "i32[]", n: "i32" }, TOOLS_PTX), "IMAGE", "echo", "reverse");
      await refuses(launch("reverse", { x: "i32[]", n: "i32" }, TOOLS_PTX), "IMAGE", "reverse");
      await refuses(launch("scale", { n: "i32", x: "i32[]" }, scalePtx(2)), "IMAGE", "scale");
      await refuses(launch("scale", { x: "i32[]", n: "i32" }, scalePtx(2).replace("mul.rn", "mull.rn")), "IMAGE");
      await refuses(launch("scale", { x: "i32[]", n: "i32" }, "not an image"), "IMAGE");
    }),

    testIf([compiler], "images and compiled kernels share a queue and mapped data", async ({ device }) => {
      const increment = kernel({ x: "f32[]" }, ({ x }, { i }) => void x[i]++);
      const [x, double] = [f32s(32), scaleFrom(scalePtx(2))];
      await device.data({ tofrom: [x] }, async () => {
        for (let step = 0; step < 5; step++) {
          device.run(increment, 32, { x });
          device.run(double, ONE_TEAM, { x, n: 32 });
        }
      });
      same(
        x,
        f32s(32, () => 62),
      );
    }),
  ],
);

import assert from "node:assert/strict";
import { kernelFromImages, struct } from "@offload-ts/core";
import { compiled, structorPtx, tools } from "./sources.ts";

const ONE = { teams: [1], threads: [1] };
const SCALE = { entry: "scale", params: { twice: "bool", x: "f32[]", by: "f64", n: "i32" } };

function fromNvcc(format) {
  const image = (device) => tools(format, device.manifest.architecture);
  const needs = format === "cubin" ? ["nvcc", "hardware"] : ["nvcc"];
  return [
    {
      name: `${format} from nvcc runs, with its variables`,
      needs,
      async run({ device }) {
        const scale = kernelFromImages({ ...SCALE, images: [image(device)] });
        const [x, calls] = [Float32Array.of(1, 2, 3), new Uint32Array(1)];
        await device.copy(await device.global(scale, "bias", "f32"), Float32Array.of(100, 200));
        await device.run(scale, { teams: [2], threads: [32] }, { twice: true, x, by: 1.5, n: 2 });
        await device.copy(calls, await device.global(scale, "calls", "u32"));
        assert.deepEqual([...x, ...calls], [103, 206, 3, 6]);
        await assert.rejects(device.global(scale, "absent", "u32"), { code: "IMAGE", message: /calls/ });
      },
    },
    {
      name: `${format} from nvcc gets team memory above 48 KiB, and keeps its launch bounds`,
      needs,
      async run({ device }) {
        const reverse = kernelFromImages({
          entry: "reverse",
          params: { x: "i32[]", n: "i32" },
          images: [image(device)],
        });
        const x = Int32Array.from({ length: 15_000 }, (_, i) => i);
        const expected = x.toReversed();
        await device.run(reverse, { teams: [1], threads: [128], sharedBytes: x.byteLength }, { x, n: x.length });
        assert.deepEqual(x, expected);
        const tooMany = device.run(reverse, { teams: [1], threads: [256] }, { x, n: 0 });
        await assert.rejects(tooMany, { code: "ARGUMENT", message: /256 threads.*128/ });
      },
    },
    {
      name: `${format} from nvcc takes structs, in arrays and by value`,
      needs,
      async run({ device }) {
        const Mixed = struct({ a: "u8", b: "f64", c: "i16" });
        const Outer = struct({ tag: "i8", inner: Mixed, last: "u16" });
        const params = { small: struct({ r: "u8", g: "u8", b: "u8" }), all: Outer.array, by: Outer, sizes: "i32[]" };
        const launch = (change, args) => {
          const structs = kernelFromImages({
            entry: "structs",
            params: { ...params, ...change },
            images: [image(device)],
          });
          return device.run(structs, { teams: [1], threads: [2] }, args);
        };
        const by = { tag: -5, inner: { a: 200, b: 0.1, c: -300 }, last: 60000 };
        const args = { small: { r: 1, g: 2, b: 3 }, all: Outer.alloc(2), by, sizes: new Int32Array(2) };
        args.all.set(1, { tag: 1, inner: { a: 2, b: 3, c: 4 }, last: 5 });
        await launch({}, args);
        assert.deepEqual(args.all.get(1), { tag: -1, inner: { a: 202, b: 3.1, c: -296 }, last: 60005 });
        assert.deepEqual([...args.sizes], [Mixed.alloc(1).buffer.byteLength, Outer.alloc(1).buffer.byteLength]);
        const smaller = launch({ by: Mixed }, { ...args, by: by.inner });
        await assert.rejects(smaller, { code: "IMAGE", message: /"by" as a struct of 24 bytes/ });
      },
    },
    {
      name: `${format} from nvcc is checked against the entry and params`,
      needs,
      async run({ device }) {
        const launch = (entry, params) =>
          device.run(kernelFromImages({ entry, params, images: [image(device)] }), ONE, { out: 1 });
        await assert.rejects(launch("mangled", { out: "i32" }), { code: "IMAGE", message: /_Z7mangledv.*extern "C"/ });
        await assert.rejects(launch("which", { out: "i32" }), { code: "IMAGE", message: /64 bits/ });
      },
    },
  ];
}

/** Loads and unloads an image through the ABI, and gives `digits` after each. */
async function digitsAround(plugin, image) {
  const host = { skip() {} };
  const [found] = await plugin.scan(host);
  const device = plugin.start(found, host);
  const stream = plugin.createStream(device);
  const read = async (span) => {
    const word = new Uint32Array(1);
    await plugin.copyOut(device, new Uint8Array(word.buffer), span, stream);
    return word[0];
  };
  const trail = { memory: plugin.alloc(device, 4), offset: 0, bytes: 4 };
  const module = await plugin.load(device, image);
  plugin.fill(device, trail, Uint8Array.of(0), stream);
  const address = new Uint8Array(BigUint64Array.of(BigInt(trail.memory)).buffer);
  await plugin.copyIn(device, plugin.global(device, module, "trail"), address, stream);
  const afterLoad = await read(plugin.global(device, module, "digits"));
  await plugin.unload(device, module);
  const afterUnload = await read(trail);
  plugin.free(device, trail.memory);
  plugin.destroyStream(device, stream);
  plugin.stop(device);
  return [afterLoad, afterUnload];
}

const STRUCTORS = structorPtx(
  [
    [3, 65535],
    [1, 101],
    [2, 2000],
  ],
  [
    [5, 101],
    [4, 65535],
  ],
);

const STRUCTORS_C = `
volatile unsigned digits;
unsigned *volatile trail;
static void append(unsigned digit) { digits = digits * 10 + digit; if (trail) *trail = digits; }
__attribute__((constructor(200))) static void second(void) { append(2); }
__attribute__((constructor(101))) static void first(void) { append(1); }
__attribute__((destructor)) static void last(void) { append(3); }
`;

export const imageChecks = [
  ...fromNvcc("ptx"),
  ...fromNvcc("cubin"),
  {
    name: "a cubin for this GPU wins over PTX, which wins over a cubin for another",
    needs: ["nvcc", "hardware"],
    async run({ device }) {
      const { architecture } = device.manifest;
      const other = tools("cubin", architecture === "sm_75" ? "sm_80" : "sm_75");
      const which = async (...images) => {
        const out = new Int32Array(1);
        await device.run(kernelFromImages({ entry: "which", params: { out: "i32[]" }, images }), ONE, { out });
        return out[0];
      };
      assert.equal(await which(tools("ptx", architecture), other, tools("cubin", architecture)), 2);
      assert.equal(await which(other, tools("ptx", architecture)), 1);
    },
  },
  {
    name: "an error in PTX comes with the log of the driver's compiler",
    async run({ device }) {
      const text = ".version 7.0\n.target sm_70\n.address_size 64\n.visible .entry k() {\n  frobnicate.b32;\n  ret;\n}";
      const launch = device.run(kernelFromImages({ entry: "k", params: {}, images: [text] }), ONE, {});
      await assert.rejects(launch, { code: "IMAGE", message: /frobnicate/ });
    },
  },
  {
    name: "constructors run by priority at load, and destructors backward at unload",
    async run({ plugin }) {
      assert.deepEqual(await digitsAround(plugin, { format: "ptx", data: STRUCTORS }), [123, 12345]);
      assert.deepEqual(
        await digitsAround(plugin, { format: "ptx", data: structorPtx([[1, 101]], [[2, 101]]) }),
        [1, 12],
      );
    },
  },
  {
    name: "a cubin's constructors and destructors run",
    needs: ["ptxas", "hardware"],
    async run({ plugin, device }) {
      const data = compiled("ptxas", [`-arch=${device.manifest.architecture}`], "structors.ptx", STRUCTORS);
      assert.deepEqual(await digitsAround(plugin, { format: "cubin", data }), [123, 12345]);
    },
  },
  {
    name: "clang's constructors and destructors run",
    needs: ["clang-19"],
    async run({ plugin }) {
      const target = ["--target=nvptx64-nvidia-cuda", "-march=sm_70", "-nogpulib", "-ffreestanding"];
      const flags = [...target, "-O2", "-S", "-mllvm", "--nvptx-lower-global-ctor-dtor"];
      const data = new TextDecoder().decode(compiled("clang-19", flags, "structors.c", STRUCTORS_C));
      assert.deepEqual(await digitsAround(plugin, { format: "ptx", data }), [12, 123]);
    },
  },
];

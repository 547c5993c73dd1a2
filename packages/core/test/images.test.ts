import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { readImages } from "../src/images/recognise.ts";
import { kernelFromImages } from "../src/index.ts";
import { fakeCpu } from "./support/fake-plugin.ts";
import { onEveryFlavour, openChecked } from "./support/flavours.ts";
import { check, errorOf, ints } from "./support/kernels.ts";

const PTX =
  "// .target sm_10\n/* .target sm_11 */\n.version 7.0\n.target sm_70\n.address_size 64\n.entry k() { ret; }\n";
const ONE = { teams: [1], threads: [1] };

const targetsOf = (source) => readImages(source, "it").map(({ format, target }) => `${format} ${target}`);

function elf(machine, abiVersion, flags) {
  const file = Buffer.alloc(64);
  file.write("\x7fELF\x02\x01", "latin1");
  file[8] = abiVersion;
  file.writeUInt16LE(machine, 18);
  file.writeUInt32LE(flags, 48);
  return file;
}

function bundle(entries) {
  const u64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
  let offset = Object.keys(entries).reduce((sum, id) => sum + 24 + id.length, 32);
  const headers = Object.entries(entries).flatMap(([id, data]) => {
    offset += data.length;
    return [u64(offset - data.length), u64(data.length), u64(id.length), Buffer.from(id)];
  });
  const count = u64(Object.keys(entries).length);
  return Buffer.concat([Buffer.from("__CLANG_OFFLOAD_BUNDLE__"), count, ...headers, ...Object.values(entries)]);
}

describe("recognition", () => {
  test.each([
    ["text", PTX],
    ["bytes", Buffer.from(PTX)],
    ["an ArrayBuffer", new TextEncoder().encode(PTX).buffer],
    ["text with a byte-order mark and a NUL", `\ufeff${PTX}\0`],
    ["bytes with a byte-order mark and a NUL", Buffer.from(`\ufeff${PTX}\0`)],
    ["text whose lines end in CR", PTX.replaceAll("\n", "\r")],
    ["labelled bytes", { format: "ptx", data: Buffer.from(PTX) }],
  ])("PTX as %s", (_, source) => {
    expect(readImages(source, "it")).toEqual([{ format: "ptx", target: "sm_70", data: PTX }]);
  });

  test.each([
    [PTX.replaceAll("\n", "\r\n"), "ptx sm_70"],
    [".version 8.0 .target debug, sm_90a", "ptx sm_90a"],
    [elf(190, 7, 0x500550), "cubin sm_80"],
    [elf(190, 7, 0x5a0d5a), "cubin sm_90a"],
    [elf(224, 3, 0x53f), "hsaco gfx90a"],
    [elf(224, 3, 0xe4c), "hsaco gfx942:sramecc+:xnack-"],
    [elf(224, 4, 0x1000151), "hsaco gfx9-generic"],
    [elf(224, 3, 0xfe), "hsaco the unknown processor 0xfe"],
    [{ format: "wgsl", data: "fn main() {}" }, "wgsl undefined"],
  ])("the target of image %#", (source, expected) => {
    expect(targetsOf(source)).toEqual([expected]);
  });

  test.each([
    ["kernel.ptx", "contents, not its name"],
    ["@compute fn main() {}", '{ format: "wgsl", data }'],
    [new Uint8Array(0), "is empty"],
    [elf(62, 0, 0), "machine 62, which is no GPU"],
    [elf(190, 7, 80).subarray(0, 30), "cut short"],
    [elf(190, 7, 80).toString(), "read as text"],
    [Buffer.from("CCOB...."), "--no-offload-compress"],
    [Buffer.from("50ed55ba010010000000000000000000", "hex"), "no PTX or cubin"],
    [bundle({ "host-x86_64": Buffer.alloc(4) }), "no device code"],
    [{ format: "cubin", data: elf(224, 3, 0x3f) }, "given as cubin, but holds hsaco"],
  ])("refusal %#: $1", (source, message) => {
    const refusal = expect.objectContaining({ code: "IMAGE", message: expect.stringContaining(message) });
    expect(() => kernelFromImages({ entry: "k", params: {}, images: [source] })).toThrow(refusal);
  });

  test("a mangled file is read, or refused with IMAGE", () => {
    const whole = bundle({ "host-x": Buffer.alloc(0), "hipv4-a": elf(224, 3, 0x3f), "cuda-b": elf(190, 8, 0x5a04) });
    expect(targetsOf(whole)).toEqual(["hsaco gfx90a", "cubin sm_90"]);
    const edits = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { maxLength: 4 });
    const property = fc.property(edits, fc.nat(40), (changes, cut) => {
      const file = Buffer.from(whole);
      for (const [offset, value] of changes) file[offset] = value;
      try {
        return readImages(file.subarray(0, file.length - cut), "it").length > 0;
      } catch (error) {
        return error.code === "IMAGE";
      }
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });
});

describe("files from real tools", () => {
  const folder = mkdtempSync(join(tmpdir(), "offload-images-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const build = (output, tool, ...args) => {
    execFileSync(tool, args, { cwd: folder, stdio: "pipe" });
    return readFileSync(join(folder, output));
  };

  describe.runIf(needs("ptxas"))("ptxas", () => {
    test.each(["sm_80", "sm_90", "sm_90a"])("a cubin for %s", (target) => {
      writeFileSync(join(folder, "k.ptx"), PTX);
      expect(targetsOf(build("k.cubin", "ptxas", `-arch=${target}`, "k.ptx", "-o", "k.cubin"))).toEqual([
        `cubin ${target}`,
      ]);
    });
  });

  describe.runIf(needs("clang-19", "clang-offload-bundler-19"))("clang", () => {
    test("code objects, alone and in a bundle", () => {
      writeFileSync(join(folder, "k.cl"), "__kernel void k() {}");
      const targets = ["gfx90a:sramecc-:xnack+", "gfx1100"];
      for (const [index, target] of targets.entries()) {
        const flags = ["--target=amdgcn-amd-amdhsa", `-mcpu=${target}`, "-nogpulib", "-O2"];
        expect(targetsOf(build(`${index}.co`, "clang-19", ...flags, "k.cl", "-o", `${index}.co`))).toEqual([
          `hsaco ${target}`,
        ]);
      }
      const ids = ["host-x86_64-unknown-linux-gnu", ...targets.map((target) => `hipv4-amdgcn-amd-amdhsa--${target}`)];
      const inputs = ["-input=k.cl", "-input=0.co", "-input=1.co"];
      const bundled = build("all", "clang-offload-bundler-19", "-type=bc", `-targets=${ids}`, ...inputs, "-output=all");
      expect(targetsOf(bundled)).toEqual(targets.map((target) => `hsaco ${target}`));
    });
  });
});

test.each([
  [{ entry: "" }, "entry must be"],
  [{ params: { x: "f8[]" } }, "The type of the parameter x must be"],
  [{ params: { b: "i32", 0: "i32" } }, "cannot be named 0"],
  [{ access: { y: "read" } }, 'access cannot have "y"'],
  [{ access: { x: "write" } }, 'access.x must be "read" or "readwrite"'],
  [{ images: [] }, "one or more images"],
  [{ images: [5] }, "images[0] must be"],
  [{ images: [{ format: "ir", data: {} }] }, "images[0].format"],
  [{ image: PTX }, 'cannot have "image"'],
])("kernelFromImages refuses %j", (change, message) => {
  const options = { entry: "k", params: { x: "f32[]" }, images: [PTX], ...change };
  expect(() => kernelFromImages(options)).toThrow(message);
});

/** The fake plugin runs images of the format "js", whose data is a function. */
const js = (data, target) => ({ format: "js", target, data });

test("a device takes the most specific image, and the first of equals", async () => {
  const canRun = (_, { target }) => ({ any: 0, family: 1, exact: 2 })[target];
  const { device } = await openChecked({ symbols: { canRun } });
  const marking = (target, mark) => js(({ x }) => void x.fill(mark), target);
  const images = [
    PTX,
    marking("any", 1),
    marking("exact", 2),
    marking("other", 3),
    marking("exact", 4),
    marking("family", 5),
  ];
  const x = ints(0);
  await device.run(kernelFromImages({ entry: "k", params: { x: "i32[]" }, images }), ONE, { x });
  expect(x).toEqual(ints(2));
});

test("where no image fits, the error lists every target beside the device's", async () => {
  const manifest = { architecture: "gfx942:xnack-", imageFormats: ["hsaco"] };
  const { device } = await openChecked({ manifest, symbols: { canRun: () => undefined } }, {}, fakeCpu());
  const kernel = kernelFromImages({ entry: "k", params: {}, images: [elf(224, 3, 0x34c), PTX] });
  for (const attempt of [() => device.run(kernel, ONE, {}), () => device.global(kernel, "counter", "u32")]) {
    const { code, message } = await errorOf(attempt());
    expect(code).toBe("IMAGE");
    expect(message).toContain("hsaco for gfx942:xnack+, ptx for sm_70; the device is gfx942:xnack-");
  }
});

test("the launch carries teams, threads, team memory and 64-bit scalars", async () => {
  const { device } = await openChecked();
  const launches = [];
  const images = [js((_, __, launch) => void launches.push(launch))];
  const kernel = kernelFromImages({ entry: "k", params: { a: "i64", b: "u64" }, images });
  await device.run(kernel, { teams: [2, 3], threads: [4], sharedBytes: 64 }, { a: -5, b: 2n ** 64n - 1n });
  expect(launches).toMatchObject([
    { range: [2, 3, 1], threads: [4, 1, 1], sharedBytes: 64, args: [-5n, 2n ** 64n - 1n] },
  ]);
  for (const [range, args, message] of [
    [ONE, { a: 2 ** 53, b: 0 }, "a bigint or safe integer"],
    [ONE, { a: 0, b: -1n }, "from 0 to 2^64 - 1"],
    [{ teams: [1] }, { a: 0, b: 0 }, "The threads of k"],
    [{ ...ONE, sharedBytes: 1025 }, { a: 0, b: 0 }, "1025 bytes, and the device's limit is 1024"],
  ]) {
    await expect(device.run(kernel, range, args)).rejects.toThrow(message);
  }
});

const count = js((_, __, ___, module) => void new Int32Array(module.variables.counter.buffer)[0]++);

onEveryFlavour((open) => {
  test("an array marked read is not copied back", async () => {
    const { device } = await open();
    const params = { x: "i32[]", y: "i32[]" };
    const images = [js(({ x, y }) => y.set(x))];
    const y = ints(0, 0);
    await device.run(kernelFromImages({ entry: "k", params, access: { x: "read" }, images }), ONE, {
      x: ints(1, 2),
      y,
    });
    expect([y, device.stats().bytesFromDevice]).toEqual([ints(1, 2), 8]);
  });

  test("a module's variable lives across launches, is shared only on request, and is safe behind a fault", async () => {
    const { device, plugin } = await open({ extras: true });
    const first = kernelFromImages({ entry: "a", params: {}, images: [count] });
    const sibling = kernelFromImages({ entry: "b", params: {}, images: first });
    const stranger = kernelFromImages({ entry: "a", params: {}, images: [count] });
    const counter = await device.global(first, "counter", "i32");
    device.fill(counter, 10);
    for (const kernel of [first, sibling, stranger]) device.run(kernel, ONE, {});
    device.run(check, 1, { bad: true });
    await expect(device.run(first, ONE, {})).rejects.toThrow("out of bounds");
    const values = ints(0, 0);
    await device.copy(values, counter);
    expect([values, plugin.live.module]).toEqual([ints(12, 10), 3]);
    await expect(device.global(first, "other", "i32")).rejects.toThrow("No variable other");
  });
});

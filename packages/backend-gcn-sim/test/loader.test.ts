import { RELOCATION, readCodeObject, STATUS } from "@offload-ts/backend-gcn/driver";
import { describe, expect, it } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { readLines } from "../src/loader/lines.ts";
import { layOut, relocate } from "../src/loader/relocate.ts";
import { words } from "./support/data.ts";
import { f32, Gpu, line } from "./support/gpu.ts";
import { kept } from "./support/objects.ts";
import { compile, source, TOOLS } from "./support/toolchain.ts";

describe("relocations", () => {
  const base = 0x7_ffff_f000;
  const symbol = { name: "x", section: 1, binding: 1, value: 0x1100 };
  function applied(type, changes = {}) {
    const object = {
      loadedBytes: 0x2000,
      relocations: [{ type, address: 0x1200, addend: 4n, symbol: { ...symbol, ...changes } }],
    };
    const layout = layOut(object);
    const image = new DataView(new ArrayBuffer(layout.bytes));
    relocate(object, layout, image, base);
    return image;
  }

  it.each(
    Object.entries({
      ABS32_LO: 0x104n,
      ABS32_HI: 8n,
      ABS64: 0x8_0000_0104n,
      REL16: 0xffc0n,
      REL32: 0xffff_ff04n,
      REL32_LO: 0xffff_ff04n,
      REL32_HI: 0xffff_ffffn,
      REL64: 0xffff_ffff_ffff_ff04n,
      GOTPCREL: 0xe04n,
      GOTPCREL32_LO: 0xe04n,
      GOTPCREL32_HI: 0n,
      RELATIVE64: 0x7_ffff_f004n,
      NONE: 0n,
    }),
  )("%s follows its formula", (name, value) => {
    const image = applied(RELOCATION[name]);
    expect(image.getBigUint64(0x1200, true)).toBe(value);
    if (name.startsWith("GOT")) expect(image.getBigUint64(0x2000, true)).toBe(0x8_0000_0100n);
  });

  it("ABS32 takes only what fits", () => {
    expect(applied(RELOCATION.ABS32, { section: 0xfff1 }).getUint32(0x1200, true)).toBe(0x1104);
    expect(() => applied(RELOCATION.ABS32)).toThrow(/does not fit 32 bits/);
  });

  it("give 0 for an undefined weak symbol, and refuse another", () => {
    expect(applied(RELOCATION.ABS64, { section: 0, binding: 2 }).getBigUint64(0x1200, true)).toBe(4n);
    expect(() => applied(RELOCATION.ABS64, { section: 0 })).toThrow(/"x", which nothing defines/);
  });
});

it("a mangled code object loads, fails or faults, but never breaks the simulator", () => {
  const next = words(1);
  const original = kept("gfx1100");
  const outcomes = new Set();
  for (let round = 0; round < 400; round++) {
    const image = original.slice(0, round % 20 === 0 ? next() % original.length : undefined);
    for (let count = 1 + (next() % 16); count > 0; count--) image[next() % image.length] = next();
    const gpu = new Gpu("gfx1100", { machine: { kernelTimeoutMs: 20 } });
    const reader = gpu.get("hsa_code_object_reader_create_from_memory", image, image.length);
    const status = gpu.hsa.hsa_executable_load_agent_code_object(
      gpu.get("hsa_executable_create_alt", 0, 0, null),
      gpu.agent,
      reader,
      null,
    );
    outcomes.add(status);
    gpu.hsa.hsa_shut_down();
  }
  expect(outcomes).toContain(STATUS.INVALID_CODE_OBJECT);
  expect(outcomes).toContain(STATUS.SUCCESS);

  const code = readCodeObject(original).segments.find(({ flags }) => flags & 1).data;
  const failures = new Set();
  for (let round = 0; round < 300; round++) {
    const image = original.slice();
    for (let count = 0; count < 2; count++) image[code.byteOffset + (next() % 200)] = next();
    const gpu = new Gpu("gfx1100", { machine: { kernelTimeoutMs: 20, deadlockMs: 0 } }).load(image);
    try {
      gpu.run("scale", line(64), new Float32Array(64), f32(2));
    } catch (error) {
      expect(error.message).not.toMatch(/simulator failed/);
      failures.add(error.message.split(":")[0]);
    }
    gpu.hsa.hsa_shut_down();
  }
  expect(failures).toContain("HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION");
  expect(failures).toContain("HSA_STATUS_ERROR_MEMORY_FAULT");
});

it("a mangled line table gives other lines or none", () => {
  const next = words(2);
  const { sections } = readCodeObject(kept("gfx90a"));
  const [table, strings] = [".debug_line", ".debug_line_str"].map(
    (wanted) => sections.find(({ name }) => name === wanted).data,
  );
  expect(readLines(table, strings).length).toBeGreaterThan(20);
  for (let round = 0; round < 2000; round++) {
    const mangled = table.slice();
    mangled[next() % (round % 2 ? 64 : table.length)] = next();
    expect(readLines(mangled, strings).length).toBeLessThanOrEqual(table.length);
  }
});

describe.runIf(needs(...TOOLS))("objects from clang", () => {
  const small = (target, ...flags) =>
    compile("small.cl", source("objects/small.cl"), target, ["-cl-std=CL2.0", "-O2", ...flags]);

  it("run when the loader alone fills in the linker's relocations", () => {
    const image = small("gfx942", "-fvisibility=default", "-Wl,--emit-relocs");
    const { relocations, segments } = readCodeObject(image);
    const inCode = relocations.filter(({ type }) => type >= RELOCATION.GOTPCREL32_LO && type <= RELOCATION.REL32_HI);
    expect(inCode.map(({ type }) => type)).toContain(RELOCATION.GOTPCREL32_HI);
    const code = segments.find(({ flags }) => flags & 1);
    for (const { address } of inCode) code.data.fill(0xee, address - code.address, address - code.address + 4);
    const gpu = new Gpu("gfx942").load(image);
    const out = new Int32Array(4);
    gpu.run("count", line(4, 4), out);
    expect([...out, ...gpu.copy(gpu.symbol("counter"), new Int32Array(1), false)]).toEqual([2, 3, 5, 7, 9]);
  });

  it("of version 6 run on the processors of their generic target, and name lines from DWARF 4", () => {
    const image = small(
      "gfx9-generic",
      "-mcode-object-version=6",
      "-gdwarf-4",
      "-w",
      "-mllvm",
      "--amdgpu-force-generic-version=1",
    );
    expect(() => new Gpu("gfx906").load(image).run("scale", line(64), new Float32Array(1), f32(2))).toThrow(
      /small\.cl:16/,
    );
    expect(() => new Gpu("gfx90a").load(image)).toThrow(/INCOMPATIBLE_ARGUMENTS/);
  });

  it("must match the device's xnack", () => {
    const image = small("gfx942:xnack+");
    expect(new Gpu("gfx942:xnack+").load(image).kernels.size).toBeGreaterThan(0);
    expect(() => new Gpu("gfx942:xnack-").load(image)).toThrow(
      /for gfx942:xnack\+, and the agent is gfx942:sramecc-:xnack-/,
    );
  });
});

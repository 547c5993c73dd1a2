import { deflateRawSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { pack } from "../src/bundle/container.ts";
import { readBundle, writeBundle } from "../src/bundle/contents.ts";
import { crc32 } from "../src/crc32.ts";
import { kernelFromImages, loadBundle } from "../src/index.ts";

function kernelWith(images, exportName = "größe") {
  const description = { access: ["read"], usesF64: false, teamMemoryBytes: 0, canFault: false, sites: [], outputs: [] };
  const launches = { range: [9, 1, 1], length: 9, distinct: false, aligned: false };
  const params = [{ name: "x", array: true, type: "f32" }];
  return { exportName, name: "size", params, variants: [{ launches, description, images }] };
}

const IMAGES = [
  { format: "ptx", target: "sm_80", data: "// é\n.version 7.0\n", signature: { slots: [1] } },
  { format: "wasm", data: Uint8Array.of(0, 97, 115, 109, 255), signature: {} },
];
const FILE = writeBundle([kernelWith(IMAGES)]);
const SEED = { seed: 1, numRuns: 500 };

const refusal = (message) => expect.objectContaining({ code: "IMAGE", message: expect.stringMatching(message) });
const withIndex = (text) => pack({ index: Buffer.from(text), images: new Uint8Array(64) });

describe("writing", () => {
  test("what is written is read back", () => {
    expect(readBundle(FILE, "it")).toEqual([kernelWith(IMAGES)]);
  });

  test("the same code is stored once", () => {
    const image = { format: "wasm", data: new Uint8Array(10_000), signature: {} };
    expect(writeBundle([kernelWith([image], "a"), kernelWith([image], "b")]).length).toBeLessThan(11_000);
  });

  test.each([Infinity, new Uint32Array(1), new Map(), () => 1])("a signature with %s in it is refused", (cost) => {
    expect(() => writeBundle([kernelWith([{ ...IMAGES[1], signature: { cost } }])])).toThrow(refusal(/"cost".*JSON/));
  });

  test("the checksum is zlib's, in one piece or two", () => {
    expect(crc32(FILE)).toBe(gzipSync(FILE).subarray(-8).readUint32LE(0));
    expect(crc32(FILE.subarray(9), crc32(FILE.subarray(0, 9)))).toBe(crc32(FILE));
  });
});

describe("loadBundle", () => {
  test("takes a buffer, or a view at any offset", () => {
    const padded = Buffer.concat([Buffer.alloc(3), FILE, Buffer.alloc(2)]);
    for (const bytes of [FILE.slice().buffer, padded.subarray(3, -2)]) {
      expect(loadBundle(bytes)).toEqual({ größe: expect.objectContaining({ name: "size" }) });
    }
  });

  test("an export may have any name", () => {
    expect(Object.keys(loadBundle(writeBundle([kernelWith(IMAGES, "__proto__")])))).toEqual(["__proto__"]);
  });

  test.each(["app.offload", undefined, Promise.resolve(FILE)])("%s is not a file's bytes", (value) => {
    expect(() => loadBundle(value)).toThrow(expect.objectContaining({ code: "ARGUMENT" }));
  });

  test("a newer version is refused by name, whatever follows its number", () => {
    const newer = Buffer.concat([FILE.subarray(0, 12), Buffer.from([4, 0, 0, 0]), deflateRawSync(FILE)]);
    expect(() => loadBundle(newer)).toThrow(refusal(/format version 4.*up to version 3\. Upgrade offload-ts/));
  });

  test.each([
    ["empty", new Uint8Array(), /is empty/],
    ["an error page", Buffer.from("<!doctype html>"), /not written by offload compile/],
    ["saved as UTF-8 text", Buffer.from(Buffer.from(FILE).toString()), /changed as text/],
    [
      "given Unix line endings",
      Buffer.from(Buffer.from(FILE).toString("latin1").replaceAll("\r\n", "\n"), "latin1"),
      /changed as text/,
    ],
    ["longer than it says", Buffer.concat([FILE, Buffer.from("\n")]), /checksum/],
    ["without JSON", withIndex("{"), /not JSON/],
    ["without kernels", withIndex('{"kernels":[{}]}'), /bad value at "kernels\/0\/exportName"/],
  ])("a file that is %s gives IMAGE", (_, file, message) => {
    expect(() => loadBundle(file)).toThrow(refusal(message));
  });

  test("every cut and every changed byte gives IMAGE", () => {
    for (let at = 0; at < FILE.length; at++) {
      expect(() => loadBundle(FILE.subarray(0, at))).toThrow(refusal(/./));
      expect(() => loadBundle(FILE.with(at, FILE[at] ^ (1 << (at % 8))))).toThrow(refusal(/./));
    }
  });

  test("an index with a right checksum and a wrong value is read, or gives IMAGE", () => {
    const index = Buffer.from(FILE).toString("utf8", 28, 28 + Buffer.from(FILE).readUint32LE(20));
    const wrong = fc.oneof(fc.jsonValue(), fc.constantFrom(-1, 2 ** 32, 2 ** 53, "ir"));
    let values = 0;
    JSON.parse(index, () => ++values);
    let refused = 0;
    const property = fc.property(fc.nat(values - 1), wrong, (position, replacement) => {
      let at = 0;
      const changed = JSON.parse(index, (_, value) => (at++ === position ? replacement : value));
      try {
        loadBundle(withIndex(JSON.stringify(changed)));
      } catch (error) {
        expect(error).toEqual(refusal(/./));
        refused++;
      }
    });
    fc.assert(property, SEED);
    expect(refused).toBeGreaterThan(SEED.numRuns / 2);
  });
});

describe("kernelFromImages, given a bundle,", () => {
  const other = kernelWith(IMAGES);
  other.variants[0].description.canFault = true;

  test.each([
    ["lists the entries", { entry: "size" }, /no entry "size"\. Its entries: größe\./],
    ["checks params", { params: { x: "i32[]" } }, /takes \(f32\[\]\), but params declares \(i32\[\]\)/],
    [
      "takes no other kind beside it",
      { images: [".version 7.0", FILE] },
      /images\[1\] is a bundle.*images\[0\] is not/,
    ],
    ["joins only builds of one kernel", { images: [FILE, writeBundle([other])] }, /different kernels named "größe"/],
    ["notices one that was read as text", { images: [Buffer.from(FILE).toString()] }, /read as text/],
    ["notices one that is cut short", { images: [FILE.subarray(0, 99)] }, /images\[0\] is cut short/],
  ])("%s", (_, options, message) => {
    const make = () => kernelFromImages({ entry: "größe", params: { x: "f32[]" }, images: [FILE], ...options });
    expect(make).toThrow(refusal(message));
  });
});

import { kernelFromImages } from "@offload-ts/core";
import { expect, it } from "vitest";
import { failure, moduleOf, runPtx, simulate } from "./support/simulate.ts";

const STORE = "st.u32 [out], 7;";
const REGISTERS = ".reg .b32 r; .reg .b64 d; .reg .pred p;";
const entry = (body, directives = "") => `.entry other() ${directives} { ${REGISTERS} ${body} }`;
const FETCH = `.func fetch() { ${REGISTERS} tex.2d.v4.u32.s32 {r, r, r, r}|p, [d, {r, r}]; }`;

it.each([
  ['"tex"', `.global .texref image; ${entry("tex.1d.v4.u32.s32 {r, r, r, r}, [image, {r}];")}`],
  ['"tex"', `${FETCH} ${entry("call fetch;")}`],
  ['"tex"', `${FETCH} .global .u64 f = fetch; ${entry("ld.global.u64 d, [f]; any: .callprototype _; call d, any;")}`],
  ['".reqnctapercluster"', entry("", ".explicitcluster .reqnctapercluster 2, 1, 1")],
  ['"mov.b128"', entry(".reg .b128 wide; mov.b128 wide, {d, d};")],
  ['"cp.async.bulk.tensor', entry("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [d, {r}], [r];")],
  ['"%pm0"', entry("mov.u32 r, %pm0;")],
  ['"add.f32.f16"', entry(".reg .b16 h; add.f32.f16 r, h, r;")],
])("refuses by name only the entry that reaches %s (%#)", async (name, declarations) => {
  const { device } = await simulate();
  const text = moduleOf(STORE, declarations);
  const other = kernelFromImages({ entry: "other", params: {}, images: [text] });
  const { code, message } = await failure(device.run(other, { teams: [1], threads: [1] }, {}));
  expect(code).toBe("IMAGE");
  for (const words of ["PTX line 4:", name, "run this entry on a GPU"]) expect(message).toContain(words);
  expect(message).not.toContain("again");
  expect(await runPtx(device, text)).toEqual([7]);
});

it.each(["add.u32 r, d, 1;", "bra NOWHERE;", "add.u32 r r;"])(
  "refuses the whole image, as a driver does, where another entry has %s",
  async (statement) => {
    const { device } = await simulate();
    const error = await failure(runPtx(device, moduleOf(STORE, entry(statement))));
    expect(error).toMatchObject({ code: "IMAGE", message: expect.stringContaining("CUDA_ERROR_INVALID_PTX") });
  },
);

it("moves 32 bytes at once from sm_100", async () => {
  const machine = { version: 1, devices: [{ architecture: "sm_100" }] };
  const { device, findings } = await simulate({ machine, check: "all" });
  const text = moduleOf(`ld.global.v8.u32 {%r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7}, [out];
    st.global.v8.u32 [out], {%r7, %r6, %r5, %r4, %r3, %r2, %r1, %r0};`);
  const out = Uint32Array.of(1, 2, 3, 4, 5, 6, 7, 8);
  expect((await failure(runPtx(device, text, { out }))).message).toContain("at most 16");
  expect(await runPtx(device, text.replace("sm_80", "sm_100"), { out })).toEqual([8, 7, 6, 5, 4, 3, 2, 1]);
  expect(findings).toEqual([]);
});

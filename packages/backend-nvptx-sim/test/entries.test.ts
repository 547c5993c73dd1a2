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
  ['"vadd.u32.u32.u32.sat"', entry("vadd.u32.u32.u32.sat r, r, r;")],
  ['"vadd.s32.s32.s32.min"', entry("vadd.s32.s32.s32.min r, r, r, r;")],
  ['"vsub.s32.s32.s32"', entry("vsub.s32.s32.s32 r.h1, r, r, r;")],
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

it("passes vectors and predicates in registers, and evaluates constants in an initialiser", async () => {
  const { device } = await simulate();
  const declarations = `.global .u32 table[] = {1 << 2, 3 * 4, (5 > 4) ? 7 % 4 : 0};
    .func (.reg .v2 .u32 sorted, .reg .pred swapped) order(.reg .v2 .u32 given, .reg .pred wanted) {
      setp.gt.and.u32 swapped, given.x, given.y, wanted;
      selp.u32 sorted.x, given.y, given.x, swapped; selp.u32 sorted.y, given.x, given.y, swapped;
    }`;
  const body = `.reg .v2 .u32 pair; mad.wide.u32 own, tid, 16, out; ld.v2.u32 pair, [own]; setp.eq.u32 %p1, tid, 0;
    call (pair, %p2), order, (pair, %p1);
    st.v2.u32 [own], pair; @%p2 st.u32 [own + 8], tid + 1;
    createpolicy.fractional.L2::evict_last.b64 %rd1, 1.0;
    ld.global.L2::cache_hint.u32 %r1, table[tid + 1], %rd1; st.u32 [own + 12], %r1;`;
  const out = Uint32Array.of(9, 8, 0, 0, 7, 6, 0, 0);
  expect(await runPtx(device, moduleOf(body, declarations), { threads: 2, out })).toEqual([8, 9, 1, 12, 7, 6, 0, 3]);
});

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

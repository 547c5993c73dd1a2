import { createSimulator } from "@offload-ts/backend-nvptx-sim";
import { createRuntime, kernelFromImages } from "@offload-ts/core";
import { expect, onTestFinished, test } from "vitest";

const PTX = `.version 8.0
.target sm_80
.address_size 64
.visible .entry k(.param .u8 a, .param .u16 b, .param .align 2 .b8 h[2], .param .u64 maybe, .param .u64 out) {
  .reg .b16 %h; .reg .b32 %r<3>; .reg .f32 %f; .reg .b64 %d<2>;
  ld.param.s8 %r0, [a];
  ld.param.u16 %r1, [b];
  ld.param.b16 %h, [h];
  ld.param.u64 %d0, [maybe];
  ld.param.u64 %d1, [out];
  cvt.f32.f16 %f, %h;
  cvt.rzi.s32.f32 %r2, %f;
  st.u32 [%d1], %r0;
  st.u32 [%d1+4], %r1;
  st.u32 [%d1+8], %r2;
  st.u64 [%d1+16], %d0;
  ret;
}`;

test("PTX takes narrow scalars and a null pointer, also when a launch is repeated", async () => {
  const runtime = await createRuntime({ plugins: [createSimulator()] });
  onTestFinished(() => runtime.close());
  const params = { a: "i8", b: "u16", h: "f16", maybe: "f32[]", out: "i32[]" } as const;
  const k = kernelFromImages({ entry: "k", params, images: [PTX] });
  for (const device of runtime.devices) {
    const out = new Int32Array(6);
    for (const a of [-5, -5, 100]) {
      await device.run(k, { teams: [1], threads: [1] }, { a, b: 65535, h: 2049, maybe: null, out: out.fill(9) });
      expect([...out]).toEqual([a, 65535, 2048, 9, 0, 0]);
    }
  }
});

import { expect, it } from "vitest";
import { failure, kernelOf, moduleOf, simulate } from "./support/simulate.ts";

/** Each team writes its number, waits as `grid.sync()` does, and then reads the next team's. */
const ROTATE = kernelOf(
  moduleOf(`mov.u32 %r1, %envreg1; mov.u32 %r2, %envreg2; mov.b64 %rd1, {%r2, %r1};
    setp.eq.u64 %p1, %rd1, 0; @%p1 trap;
    mov.u32 %r1, %ctaid.x; mov.u32 %r2, %nctaid.x; mad.wide.u32 own, %r1, 8, out; st.u32 [own], %r1;
    red.add.release.gpu.u32 [%rd1 + 4], 1;
    WAIT: ld.acquire.gpu.u32 %r3, [%rd1 + 4]; setp.lt.u32 %p1, %r3, %r2; @%p1 bra WAIT;
    rem.u32 %r1, %r1 + 1, %r2; mad.wide.u32 %rd2, %r1, 8, out; ld.u32 %r1, [%rd2]; st.u32 [own + 4], %r1;`),
);
const MACHINE = { version: 1, devices: [{ multiprocessors: 1 }] };
const range = (teams, cooperative) => ({ teams: [teams], threads: [1], cooperative });

it("runs as many teams as the device holds, and refuses one more", async () => {
  const { device, findings } = await simulate({ machine: MACHINE, check: "all" });
  const out = new Uint32Array(66);
  expect(await failure(device.run(ROTATE, range(33, true), { out }))).toMatchObject({
    code: "ARGUMENT",
    message: expect.stringContaining("has 33 teams, but the device holds 32"),
  });
  await device.run(ROTATE, range(32, true), { out });
  expect([...out.subarray(60)]).toEqual([30, 31, 31, 0, 0, 0]);
  expect(findings).toEqual([]);
});

it("stays cooperative in a graph", async () => {
  const { device } = await simulate();
  const out = device.alloc("u32", 4);
  const graph = device.graph((queue) => queue.run(ROTATE, range(2, true), { out }));
  await graph.run({ times: 3 });
  const host = new Uint32Array(4);
  await device.copy(host, out);
  expect([...host]).toEqual([0, 1, 1, 0]);
});

it("explains the trap of the same launch without the option", async () => {
  const { device } = await simulate();
  const args = { out: device.alloc("u32", 4) };
  await device.run(ROTATE, range(2, true), args);
  expect((await failure(device.run(ROTATE, range(2, false), args))).message).toContain("cooperative: true");
});

it("takes only true or false", async () => {
  const { device } = await simulate();
  const launch = async () => device.run(ROTATE, range(2, 1), { out: new Uint32Array(4) });
  expect(await failure(launch())).toMatchObject({ code: "ARGUMENT", message: expect.stringContaining("cooperative") });
});

import { describe, expect, it } from "vitest";
import { generator } from "./support/random.ts";
import { failure, kernelOf, moduleOf, runPtx, simulate } from "./support/simulate.ts";

/** Blocks that jump to one another by the bits of a running hash, until `steps` are made. */
function randomGraph(next, size) {
  const blocks = Array.from({ length: size }, (_, at) => ({
    salt: next() >>> 8,
    target: next() % 3 === 0 ? Math.min(at + 2, size - 1) : next() % size,
    sleeps: next() % 4 === 0,
  }));
  const text = blocks.map(
    ({ salt, target, sleeps }, at) =>
      `B${at}: mad.lo.u32 %r1, %r1, 1664525, ${salt}; ${sleeps ? "nanosleep.u32 1;" : ""}
      sub.u32 %r2, %r2, 1; setp.eq.u32 %p1, %r2, 0; @%p1 bra DONE; setp.lt.s32 %p2, %r1, 0; @%p2 bra B${target};`,
  );
  const follow = (thread, steps) => {
    let hash = thread;
    for (let step = 0, at = 0; step < steps; step++) {
      hash = (Math.imul(hash, 1664525) + blocks[at].salt) | 0;
      at = hash < 0 ? blocks[at].target : (at + 1) % size;
    }
    return hash >>> 0;
  };
  return { text: text.join("\n"), follow };
}

describe("control flow", () => {
  // The largest are too tangled for nested loops.
  it.each([1, 2, 3, 5, 8, 13, 40, 3000])("follows random graphs of %i blocks through suspensions", async (size) => {
    const { device } = await simulate();
    const next = generator(size);
    for (let graph = 0; graph < (size > 100 ? 1 : 12); graph++) {
      const { text, follow } = randomGraph(next, size);
      const body = `mov.u32 %r1, tid; mov.u32 %r2, 12000; ${text} bra B0; DONE: st.global.u32 [own], %r1;`;
      expect(await runPtx(device, moduleOf(body), { threads: 2 })).toEqual([follow(0, 12000), follow(1, 12000)]);
    }
  });

  it("keeps more registers than an engine's stack holds, across a suspension", async () => {
    const { device } = await simulate();
    const count = 70_000;
    const steps = Array.from({ length: count }, (_, at) => `add.u64 %long${at + 1}, %long${at}, 3;`).join("\n");
    const text = moduleOf(`.reg .b64 %long<${count + 1}>; .reg .f32 %real<2>; .reg .pred %odd;
      cvt.u64.u32 %long0, tid; ${steps}
      cvt.rn.f32.u64 %real0, %long${count}; setp.eq.u32 %odd, tid, 1; bar.sync 0;
      mov.f32 %real1, %real0; @%odd add.f32 %real1, %real1, %real1; cvt.rzi.u32.f32 %r1, %real1; st.global.u32 [own], %r1;`);
    expect(await runPtx(device, text, { threads: 2 })).toEqual([3 * count, 2 * (3 * count + 1)]);
  });

  it("branches through a table, and faults past its end", async () => {
    const { device } = await simulate();
    const text = moduleOf(`table: .branchtargets A, B, A; mov.u32 %r1, 1; brx.idx tid, table;
      A: add.u32 %r1, %r1, 10; B: st.global.u32 [own], %r1;`);
    expect(await runPtx(device, text, { threads: 3 })).toEqual([11, 1, 11]);
    expect((await failure(runPtx(device, text, { threads: 4 }))).message).toContain("CUDA_ERROR_INVALID_PC");
  });

  it("passes registers to functions, and exits from inside one", async () => {
    const { device } = await simulate();
    const half = `.func (.reg .u32 result) half(.reg .u32 value) {
      .reg .pred odd; and.b32 result, value, 1; setp.ne.u32 odd, result, 0; @odd exit; shr.u32 result, value, 1; ret; }`;
    const text = moduleOf(
      "call (%r1), half, (tid); call (%r2), half, (20); add.u32 %r1, %r1, %r2; st.u32 [own], %r1;",
      half,
    );
    expect(await runPtx(device, text, { threads: 5 })).toEqual([10, 0, 11, 0, 12]);
  });

  it("keeps what alloca gives across a call, until the stack is restored", async () => {
    const { device } = await simulate();
    const scribble = ".func scribble() { .local .u32 own[8]; st.local.u32 [own], 99; }";
    const body = `stacksave.u64 %rd3; alloca.u64 %rd1, 20, 16; st.local.u32 [%rd1], 5; call scribble;
      ld.local.u32 %r1, [%rd1]; stackrestore.u64 %rd3; alloca.u64 %rd2, 4; sub.u64 %rd2, %rd2, %rd1;
      cvt.u32.u64 %r2, %rd2; st.v2.u32 [out], {%r1, %r2};`;
    expect(await runPtx(device, moduleOf(body, scribble), { out: new Uint32Array(2) })).toEqual([5, 0]);
  });

  it("has vector registers, and decimal literals", async () => {
    const { device } = await simulate();
    const body = `.reg .v2 .f32 pair; mov.v2.f32 pair, {1.5, -2e1}; mul.f32 pair.x, pair.x, pair.y;
      st.global.v2.f32 [out], pair;`;
    const out = new Uint32Array(2);
    await runPtx(device, moduleOf(body), { out });
    expect([...new Float32Array(out.buffer)]).toEqual([-30, -20]);
  });

  it.each([
    ["endless recursion", "call again;", ".func again() { call again; ret; }", "stack overflowed"],
    ["a trap", "trap;", "", "CUDA_ERROR_LAUNCH_FAILED"],
    ["a null pointer", "mov.u64 %rd1, 0; st.u32 [%rd1+8], 1;", "", "address 0x8 is in no allocation"],
    ["a write to constant memory", "cvta.const.u64 %rd1, fixed; st.u32 [%rd1], 1;", ".const .u32 fixed;", "read-only"],
    ["a read past the frame", ".local .u32 row[8]; ld.local.u32 %r1, [row+32];", "", "out of bounds"],
    ["a mask without the lane", "bar.warp.sync 2;", "", "mask 0x2 leaves it out"],
  ])("reports %s", async (_, body, declarations, words) => {
    const { device } = await simulate();
    expect((await failure(runPtx(device, moduleOf(body, declarations)))).message).toContain(words);
  });
});

const WAIT_FOR_FLAG = "L: ld.volatile.global.u32 %r1, [out]; setp.eq.u32 %p1, %r1, 0; @%p1 bra L;";
const COUNT_FOR_EVER = "mov.u64 %rd1, 0; L: add.u64 %rd1, %rd1, 1; setp.ne.u64 %p1, %rd1, 0; @%p1 bra L;";
const ONE = { teams: [1], threads: [1] };

describe("progress", () => {
  const gridBarrier = moduleOf(`red.global.add.u32 [out], 1; mov.u32 %r2, %nctaid.x;
    L: ld.acquire.gpu.global.u32 %r1, [out]; setp.lt.u32 %p1, %r1, %r2; @%p1 bra L;`);
  const small = { version: 1, deadlockMs: 0, devices: [{ multiprocessors: 2 }] };

  it("lets all resident teams wait for one another", async () => {
    const { device } = await simulate({ machine: small });
    expect(await runPtx(device, gridBarrier, { teams: 64 })).toEqual([64]);
  });

  it("reports teams that wait for one that cannot start", async () => {
    const { device } = await simulate({ machine: small });
    const error = await failure(runPtx(device, gridBarrier, { teams: 67 }));
    expect(error).toMatchObject({ code: "BARRIER", message: expect.stringContaining("3 teams cannot start") });
  });

  it("takes a loop whose only progress is in memory for no deadlock", async () => {
    const { device } = await simulate({ machine: small });
    const body = "L: atom.global.add.u32 %r1, [out], 1; setp.lt.u32 %p1, %r1, 49999; @%p1 bra L;";
    expect(await runPtx(device, moduleOf(body))).toEqual([50000]);
  });

  it("lets a kernel wait for one on another queue", async () => {
    const { device } = await simulate({ machine: { version: 1, deadlockMs: 60_000 } });
    const out = device.alloc("u32", 2);
    await device.finish();
    const waiting = device
      .queue()
      .run(kernelOf(moduleOf(`${WAIT_FOR_FLAG} st.global.u32 [out+4], %r1;`)), ONE, { out });
    await new Promise((resolve) => setTimeout(resolve, 50));
    await device.run(kernelOf(moduleOf("st.volatile.global.u32 [out], 9;")), ONE, { out });
    await waiting;
    const host = new Uint32Array(2);
    await device.copy(host, out);
    expect([...host]).toEqual([9, 9]);
  });

  it("lets a kernel wait for the host, whose timers go on", async () => {
    const { device } = await simulate({ machine: small });
    const out = device.allocShared("u32", 2);
    setTimeout(() => out.set([5]), 100);
    expect(await runPtx(device, moduleOf(`${WAIT_FOR_FLAG} st.global.u32 [out+4], %r1;`), { out })).toEqual([5, 5]);
  });

  it("stops a kernel at the time limit", async () => {
    const { device, findings } = await simulate({ machine: { version: 1, kernelTimeoutMs: 30 } });
    const error = await failure(runPtx(device, moduleOf(COUNT_FOR_EVER), { threads: 1024 }));
    expect(error).toMatchObject({ code: "DEVICE_LOST", message: expect.stringContaining("stopped after 30 ms") });
    expect(findings).toMatchObject([{ kind: "timeout", kernel: "main" }]);
  });

  it.each([
    ["a loop", COUNT_FOR_EVER, ""],
    [
      "calls",
      "call f, (60);",
      ".func f(.reg .u32 n) { .reg .pred p; setp.eq.u32 p, n, 0; @p ret; sub.u32 n, n, 1; call f, (n); call f, (n); }",
    ],
  ])("interrupts %s that would never end", async (_, body, declarations) => {
    const { simulator, device } = await simulate();
    const timer = setInterval(() => simulator.interrupt(), 20);
    const error = await failure(runPtx(device, moduleOf(body, declarations))).finally(() => clearInterval(timer));
    expect(error.message).toContain("it was interrupted");
  });
});

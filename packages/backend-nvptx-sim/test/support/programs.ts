/** Kernels that are written in PTX, for what no compiler emits on request. They are launched as those of the corpus are. */
const WARP = { teams: [1], threads: [32] };

/** In `body`, `from` and `to` are the arrays, `tid` is the thread, and `own` is its 128 bytes of `to`. */
function moduleOf(body, declarations = "") {
  return `.version 8.1
.target sm_90
.address_size 64
${declarations}
.entry main(.param .u64 input, .param .u64 output, .param .u32 n) {
.reg .b64 from, to, own, %rd<9>; .reg .b32 tid, %r<9>; .reg .pred %p<4>;
ld.param.u64 from, [input]; ld.param.u64 to, [output]; mov.u32 tid, %tid.x; mad.wide.u32 own, tid, 128, to;
${body}
}`;
}

/** One thread takes a barrier through its phases, and notes after each step what the tests say. */
const MBARRIER_PHASES = moduleOf(
  [
    "mov.u32 %r3, 0; mbarrier.init.shared.b64 [barrier], 5; mbarrier.arrive.shared.b64 %rd1, [barrier];",
    "mbarrier.arrive.noComplete.shared.b64 %rd2, [barrier], 2; mbarrier.pending_count.b64 %r3, %rd2;",
    "mbarrier.arrive_drop.shared.b64 %rd1, [barrier];",
    "mbarrier.arrive.expect_tx.shared.b64 %rd1, [barrier], 48;",
    "mbarrier.complete_tx.shared.b64 [barrier], 16;",
    "mbarrier.complete_tx.shared.b64 [barrier], 32;",
    "mbarrier.arrive.noComplete.shared.b64 %rd1, [barrier], 1; mbarrier.pending_count.b64 %r3, %rd1;",
    "mbarrier.expect_tx.shared.b64 [barrier], 16; mbarrier.arrive.shared.b64 _, [barrier], 3;",
    "mbarrier.complete_tx.shared.b64 [barrier], 16;",
    "cvta.shared.u64 %rd3, barrier; mbarrier.arrive.b64 %rd1, [%rd3], 3;",
    "mbarrier.arrive_drop.release.cta.b64 %rd1, [%rd3];",
  ]
    .map(
      (step, at) => `${step}
      mbarrier.test_wait.shared.b64 %p1, [barrier], %rd1; selp.u32 %r1, 1, 0, %p1;
      mbarrier.test_wait.parity.shared.b64 %p1, [barrier], 0; selp.u32 %r2, 1, 0, %p1;
      st.v4.u32 [to + ${16 * at}], {%r1, %r2, %r3, tid};`,
    )
    .join("\n"),
  ".shared .b64 barrier;",
);

/** A bulk copy in, a reversal, and a bulk copy out; then a copy by each thread that arrives by itself. */
const BULK_COPIES = moduleOf(
  `setp.eq.u32 %p1, tid, 0;
  @%p1 mbarrier.init.shared.b64 [barriers], 1; @%p1 mbarrier.init.shared.b64 [barriers + 8], 32;
  fence.mbarrier_init.release.cluster; fence.proxy.async; bar.sync 0;
  @%p1 mbarrier.arrive.expect_tx.shared.b64 _, [barriers], 128;
  @%p1 cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [cells], [from + 16], 128, [barriers];
  FIRST: mbarrier.try_wait.parity.shared.b64 %p2, [barriers], 0; @!%p2 bra FIRST;
  mov.u32 %r1, cells; mad.lo.u32 %r2, tid, 4, %r1; mad.lo.s32 %r3, tid, -4, %r1;
  ld.shared.u32 %r4, [%r2]; st.shared.u32 [%r3 + 252], %r4;
  fence.proxy.async.shared::cta; bar.sync 0;
  @%p1 cp.async.bulk.global.shared::cta.bulk_group [to + 4096], [cells + 128], 128;
  cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;
  mad.wide.u32 from, tid, 8, from; cp.async.ca.shared.global [%r2], [from], 4;
  cp.async.mbarrier.arrive.noinc.shared.b64 [barriers + 8];
  SECOND: mbarrier.try_wait.parity.shared.b64 %p2, [barriers + 8], 0, 100; @!%p2 bra SECOND;
  ld.shared.u32 %r4, [%r3 + 124]; st.u32 [own], %r4;`,
  ".shared .b64 barriers[2]; .shared .align 16 .b8 cells[256];",
);

export const PROGRAMS = {
  "mbarrier phases": { ptx: MBARRIER_PHASES, teams: [1], threads: [1] },
  "bulk copies": { ptx: BULK_COPIES, ...WARP },
};

const REAL_FIELDS = { f16: [5, 10], bf16: [8, 7], tf32: [8, 23], f32: [8, 23], f64: [11, 20] };

/** Random signs and fractions, with exponents within `spread` of that of 1. With 0, the bits are left as they are. */
function tame(words, type, spread) {
  if (!(type in REAL_FIELDS) || spread === 0) return;
  const [exponentBits, fractionBits] = REAL_FIELDS[type];
  const values = type.endsWith("f16") ? new Uint16Array(words.buffer, words.byteOffset, 2 * words.length) : words;
  const mask = (2 ** exponentBits - 1) << fractionBits;
  values.forEach((bits, at) => {
    const exponent = 2 ** (exponentBits - 1) - 1 - (((bits & mask) >>> fractionBits) % spread);
    values[at] = (bits & ~mask) | (exponent << fractionBits);
  });
}

function registersOf(role, shape, type) {
  const [m, n, k] = shape.match(/\d+/g).map(Number);
  if (type === "f16" && (role === "a" || role === "b")) return 8;
  return ({ a: m * k, b: k * n, c: m * n, d: m * n }[role] * Math.min(Number(/\d+/.exec(type)), 32)) / 1024;
}

/** Each thread's registers of A, B and D go to `own`, and D as a matrix to 4096 bytes on. */
function wmma(shape, [a, c, d], modifiers, [aLayout, bLayout], spread) {
  const bits = a === "f64" ? 64 : 32;
  const types = { a, b: a, c, d };
  const names = (role) => Array.from({ length: registersOf(role, shape, types[role]) }, (_, at) => `${role}${at}`);
  const list = (role) => `{${names(role).join(", ")}}`;
  const dump = (role, start) =>
    names(role).map((name, at) => `st.b${bits} [own + ${start + (at * bits) / 8}], ${name};`);
  const ptx = moduleOf(`.reg .b${bits} a<8>, b<8>, c<8>, d<8>;
    wmma.load.a.sync.aligned.${aLayout}.${shape}.${a} ${list("a")}, [from];
    wmma.load.b.sync.aligned.${bLayout}.${shape}.global.${a} ${list("b")}, [from + 8192], 48;
    wmma.load.c.sync.aligned.${bLayout}.${shape}.${c} ${list("c")}, [from + 16384];
    wmma.mma.sync.aligned.${aLayout}.${bLayout}.${shape}.${a === "f16" ? `${d}.${c}` : `${d}.${a}.${a}.${c}`}${modifiers}
      ${["d", "a", "b", "c"].map(list).join(", ")};
    wmma.store.d.sync.aligned.${aLayout}.${shape}.${d} [to + 4096], ${list("d")}, 32;
    ${[...dump("a", 0), ...dump("b", 32), ...dump("d", 64)].join(" ")}`);
  const input = (words) => {
    tame(words.subarray(0, 4096), a, spread);
    tame(words.subarray(4096), c, spread);
    // Some sums of integers overflow.
    if (c === "s32") for (let at = 4096; at < words.length; at += 2) words[at] = 2 ** 31 + ((words[at] << 16) >> 16);
    return words;
  };
  PROGRAMS[`wmma ${shape} ${aLayout}.${bLayout} ${a} ${c} to ${d}${modifiers}, spread ${spread}`] = {
    ptx,
    input,
    ...WARP,
  };
}

for (const layouts of [
  ["row", "col"],
  ["col", "row"],
]) {
  for (const shape of ["m16n16k16", "m8n32k16", "m32n8k16"]) {
    for (const types of ["f16 f32 f32", "f16 f16 f16", "bf16 f32 f32", "s8 s32 s32"])
      wmma(shape, types.split(" "), "", layouts, 8);
  }
  wmma("m16n16k8", ["tf32", "f32", "f32"], "", layouts, 8);
  wmma("m8n8k4", ["f64", "f64", "f64"], "", layouts, 8);
}
for (const types of ["f16 f32 f32", "f16 f16 f16", "bf16 f32 f32"])
  wmma("m16n16k16", types.split(" "), "", ["row", "row"], 0);
for (const types of ["f16 f16 f32", "f16 f32 f16"]) wmma("m16n16k16", types.split(" "), "", ["col", "col"], 8);
wmma("m16n16k8", ["tf32", "f32", "f32"], "", ["row", "row"], 0);
for (const type of ["u8", "s8"]) wmma("m16n16k16", [type, "s32", "s32"], ".satfinite", ["row", "col"], 0);
for (const rounding of [".rz", ".rp"]) wmma("m8n8k4", ["f64", "f64", "f64"], rounding, ["row", "col"], 8);

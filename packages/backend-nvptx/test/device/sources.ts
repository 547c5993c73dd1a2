import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const TOOLS_CU = `
__device__ unsigned calls = 5;
__constant__ float bias[2] = {0.5f, 0.25f};

extern "C" __global__ void scale(bool twice, float *x, double by, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = x[i] * (twice ? 2 * by : by) + bias[i & 1];
  if (i == 0) calls++;
}

extern "C" __global__ void __launch_bounds__(128) reverse(int *x, int n) {
  extern __shared__ int row[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) row[i] = x[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] = row[n - 1 - i];
}

extern "C" __global__ void which(int *out) { *out = WHICH; }

struct Mixed { unsigned char a; double b; short c; };
struct Outer { char tag; Mixed inner; unsigned short last; };
struct Bytes { unsigned char r, g, b; };

extern "C" __global__ void structs(Bytes small, Outer *all, Outer by, int *sizes) {
  Outer &own = all[threadIdx.x];
  own.tag += by.tag + small.b;
  own.inner.a += by.inner.a;
  own.inner.b += by.inner.b;
  own.inner.c += by.inner.c;
  own.last += by.last;
  sizes[0] = sizeof(Mixed);
  sizes[1] = sizeof(Outer);
}

__global__ void mangled() {}
`;

/** Runs a compiler on a text, and gives what it wrote. */
export function compiled(tool, flags, name, text) {
  const folder = mkdtempSync(join(tmpdir(), "offload-image-"));
  try {
    writeFileSync(join(folder, name), text);
    execFileSync(tool, [...flags, name, "-o", "image"], { cwd: folder, stdio: "pipe" });
    return new Uint8Array(readFileSync(join(folder, "image")));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const built = new Map();

/** The tools above, from nvcc. Their entry `which` stores 1 from PTX and 2 from a cubin. */
export function tools(format, architecture) {
  const flags = [`-${format}`, `-arch=${architecture}`, `-DWHICH=${format === "ptx" ? 1 : 2}`];
  if (!built.has(`${flags}`)) built.set(`${flags}`, compiled("nvcc", flags, "tools.cu", TOOLS_CU));
  return built.get(`${flags}`);
}

function appender(name, digit) {
  return `
.func ${name}() {
  .reg .b64 %a; .reg .b32 %v;
  ld.global.u64 %a, [trail];
  ld.global.u32 %v, [digits];
  mad.lo.u32 %v, %v, 10, ${digit};
  st.global.u32 [digits], %v;
  .reg .pred %none;
  setp.eq.u64 %none, %a, 0;
  @!%none st.global.u32 [%a], %v;
  ret;
}`;
}

function walker(phase, first, skip, step, again) {
  return `
.weak .global .align 8 .u64 __${phase}_array_start;
.weak .global .align 8 .u64 __${phase}_array_end;
.weak .entry nvptx$device$${phase}() .maxntid 1, 1, 1 {
  .reg .b64 %start, %end, %at, %fn; .reg .pred %p;
  ld.global.u64 %start, [__${phase}_array_start];
  ld.global.u64 %end, [__${phase}_array_end];
  add.s64 %at, ${first};
  ${skip};
  @%p bra DONE;
NEXT:
  ld.global.u64 %fn, [%at];
  {
    shape: .callprototype ()_ ();
    call %fn, (), shape;
  }
  add.s64 %at, %at, ${step};
  ${again};
  @%p bra NEXT;
DONE:
  ret;
}`;
}

/**
 * A module laid out as LLVM does, for hosts that have no clang. Each constructor and destructor, given as
 * `[digit, priority]`, appends its digit to `digits`, and stores that where `trail` points.
 */
export function structorPtx(constructors, destructors) {
  const objects = (phase, list) =>
    list.map(
      ([digit, priority]) => `${appender(`f${digit}`, digit)}
.visible .const .align 8 .u64 __${phase}_array_object_f${digit}_abc_${priority} = f${digit};`,
    );
  return [
    ".version 7.0\n.target sm_70\n.address_size 64",
    ".visible .global .align 4 .u32 digits;\n.visible .global .align 8 .u64 trail;",
    ...objects("init", constructors),
    ...objects("fini", destructors),
    walker("init", "%start, 0", "setp.eq.u64 %p, %at, %end", 8, "setp.ne.u64 %p, %at, %end"),
    walker("fini", "%end, -8", "setp.le.u64 %p, %at, %start", -8, "setp.ge.u64 %p, %at, %start"),
    "",
  ].join("\n");
}

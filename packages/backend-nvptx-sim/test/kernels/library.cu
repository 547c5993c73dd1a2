// What needs CUDA's own headers: libm, intrinsics, half precision, printf and malloc.
#include "prelude.h"
#include <cassert>
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

KERNEL(single_trigonometry, float, float) {
  float x = in[item()], *row = out + 4 * item();
  row[0] = sinf(x * 10), row[1] = cosf(x * 1e7f), row[2] = sinpif(x * 50), row[3] = logf(fabsf(x));
}

KERNEL(single_exact, float, float) {
  float x = in[item()] * 100, y = in[n + item()], *row = out + 8 * item();
  int exponent;
  row[0] = x / y, row[1] = sqrtf(fabsf(x)), row[2] = fmodf(x, y), row[3] = roundf(x) - rintf(x);
  row[4] = frexpf(x, &exponent), row[5] = ldexpf(y, exponent * 20), row[6] = nextafterf(x, y);
  row[7] = copysignf(fminf(floorf(x), ceilf(y)), y);
}

KERNEL(single_approximate, float, float) {
  float x = in[item()], *row = out + 8 * item();
  row[0] = expf(x * 20), row[1] = powf(fabsf(x), 2.7f), row[2] = tanhf(x * 3), row[3] = atan2f(x, 0.3f);
  row[4] = erff(x * 2), row[5] = cbrtf(x), row[6] = rsqrtf(x + 2), row[7] = acosf(x);
}

KERNEL(double_trigonometry, double, double) {
  double x = in[item()], *row = out + 4 * item();
  row[0] = sin(x * 10), row[1] = cos(x * 1e15), row[2] = exp(x * 700), row[3] = fmod(x * 1e9, 0.7);
}

KERNEL(double_approximate, double, double) {
  double x = in[item()], *row = out + 6 * item();
  row[0] = log(fabs(x)), row[1] = pow(fabs(x), 3.3), row[2] = atan(x * 5), row[3] = tgamma(x + 3);
  row[4] = hypot(x, 0.5), row[5] = asin(x);
}

KERNEL(intervals, double, double) {
  double x = in[item()], y = in[n + item()], *row = out + 8 * item();
  row[0] = __dadd_rd(x, y * 1e-9), row[1] = __dmul_ru(x, y), row[2] = __ddiv_rz(x, y), row[3] = __dsqrt_ru(fabs(x));
  row[4] = __fmaf_rd(x, y, 0.1f), row[5] = __fdiv_ru(x, y), row[6] = __double2float_rz(x), row[7] = __frcp_rd(y);
}

KERNEL(bit_intrinsics, u32, u32) {
  u32 a = in[item()], b = in[n + item()], *row = out + 8 * item();
  u64 wide = (u64)a << 32 | b;
  row[0] = __brev(a) + __clz(b >> a % 32), row[1] = __byte_perm(a, b, b & 0x7777), row[2] = __umulhi(a, b);
  row[3] = __funnelshift_l(a, b, b) ^ __ffsll(wide << a % 64), row[4] = __sad(a, b, 3) + __mul24(a, b);
  row[5] = __dp4a((int)a, (int)b, 1), row[6] = __mul64hi(wide, ~wide) >> 9, row[7] = __hadd((int)a, (int)b) + __popcll(wide);
}

KERNEL(half_precision, float, u32) {
  float x = in[item()] * 300, y = in[n + item()];
  __half2 pair = __floats2half2_rn(x, y), result = __hfma2(pair, __lowhigh2highlow(pair), __hneg2(pair));
  __nv_bfloat16 brain = __hfma(__float2bfloat16(x), __float2bfloat16_rz(y), __float2bfloat16(1));
  __half single = __hmax(__hadd_sat(__low2half(result), __float2half(y)), __high2half(result));
  out[3 * item()] = *(u32 *)&result;
  out[3 * item() + 1] = __bfloat16_as_ushort(brain) << 16 | __half_as_ushort(single);
  out[3 * item() + 2] = __half2int_rn(__low2half(result)) + __hlt(single, __float2half(0.5f));
}

KERNEL(warp_functions, u32, u32) {
  u32 value = in[item()], *row = out + 6 * item(), peers = __match_any_sync(ALL, value % 5);
  row[0] = peers, row[1] = __reduce_add_sync(peers, value), row[2] = __reduce_min_sync(ALL, (int)value);
  row[3] = __shfl_xor_sync(ALL, value, 5, 8) + __shfl_sync(ALL, value, value, 16);
  row[4] = __any_sync(ALL, value % 40 == 0) + 2 * __all_sync(peers, value % 16 != 0);
  row[5] = __double2hiint(__shfl_up_sync(ALL, (double)value, 3));
}

KERNEL(team_votes, u32, int) {
  u32 value = in[item()];
  int count = __syncthreads_count(value & 1), any = __syncthreads_or(value % 150 == 0);
  out[item()] = count * 4 + 2 * !!any + !!__syncthreads_and(value % 170 != 0);
}

// One atomic for all the lanes that happen to be together.
KERNEL(grouped_count, u32, u32) {
  if (in[item()] % 3 == 0) return;
  u32 together = __activemask();
  if (threadIdx.x % 32 == __ffs(together) - 1) atomicAdd(out, __popc(together));
}

KERNEL(all_atomics, u32, u32) {
  u32 value = in[item()];
  atomicMin((int *)out, value), atomicMax(out + 1, value), atomicOr(out + 2, 1u << value % 29);
  atomicXor(out + 3, value), atomicInc(out + 4, 100), atomicDec(out + 5, 77), atomicSub(out + 6, value);
  atomicAdd((float *)out + 7, value % 64), atomicAdd((double *)out + 4, value);
  atomicAdd((u64 *)out + 5, (u64)value << 9), atomicMax((i64 *)out + 6, (i64)(int)value << 20);
  atomicAdd((__half *)(out + 14), __float2half(value & 1));
}

// The first warp fills a buffer that the second empties.
KERNEL(named_barriers, u32, u32) {
  __shared__ u32 buffer[32];
  int lane = threadIdx.x % 32;
  for (int round = 0; round < 4; round++) {
    if (threadIdx.x < 32) {
      buffer[lane] = in[round * 32 + lane];
      asm volatile("bar.arrive 1, 64;" ::: "memory");
      asm volatile("bar.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      out[round * 32 + lane] = buffer[31 - lane];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
}

KERNEL(long_addition, u32, u32) {
  const u32 *a = in + 3 * item(), *b = a + 3 * n;
  u32 *sum = out + 4 * item();
  asm("{ .reg .pred carried;\n add.cc.u32 %0, %4, %7;\n madc.lo.cc.u32 %1, %5, %5, %8;\n addc.cc.u32 %2, %6, %9;\n"
      "addc.u32 %3, 0, 0;\n setp.ne.u32 carried, %3, 0;\n @!carried bra done;\n mov.u32 %3, 7;\n done: }"
      : "=r"(sum[0]), "=r"(sum[1]), "=r"(sum[2]), "=r"(sum[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(b[0]), "r"(b[1]), "r"(b[2]));
}

KERNEL(asynchronous_copy, uint4, uint4) {
  __shared__ uint4 staged[128];
  u32 address = __cvta_generic_to_shared(&staged[threadIdx.x]);
  asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(in + item()), "r"(item() % 17) : "memory");
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  out[item()] = staged[127 - threadIdx.x];
}

struct Node {
  u32 value;
  Node *next;
};

KERNEL(linked_list, u32, u32) {
  Node *list = nullptr;
  for (int k = 0; k < 3; k++) list = new Node{in[k * n + item()], list};
  u32 *scratch = (u32 *)malloc(8);
  assert(scratch != nullptr);
  memset(scratch, 0, 8);
  while (list != nullptr) {
    Node *next = list->next;
    scratch[1] = scratch[1] * 3 + list->value;
    delete list;
    list = next;
  }
  out[item()] = scratch[0] + scratch[1];
  free(scratch);
}

KERNEL(print_formats, double, int) {
  double x = in[0];
  out[0] = printf("%d|%5u|%-5x|%#o|%+hd|%c|%%\n", -n, n, 255, 8, -3, 'q');
  out[1] = printf("%lld %llu %#llX %08.3d\n", -(1ll << 40), ~0ull, 0xabcull << 40, 42);
  out[2] = printf("%f %.0f %.2f %10.3e %g %G %g\n", x, 2.5, 0.125, x * 1e20, x * 1e-7, 1e-10, 100000.0);
  printf("%a %.2a %f %f %#.0f %+08.2f\n", x, 1.999, x / (n - 512), 1e22, 3.0, -1.5);
  printf("[%s] [%8.3s] [%-4s]", "text", "simulator", "a");
  out[3] = printf(" and no arguments\n");
}

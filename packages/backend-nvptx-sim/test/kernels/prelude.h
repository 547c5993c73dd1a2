// Every kernel reads `in`, writes the zeroed `out`, and is listed in ../support/corpus.ts.
#pragma once
#define KERNEL(name, In, Out) extern "C" __global__ void name(const In *in, Out *out, int n)
#define ALL 0xffffffffu

typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

#ifndef __NVCC__
// clang builds these without CUDA's headers.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __noinline__ __attribute__((noinline))
#include <__clang_cuda_builtin_vars.h>
#define WRAPPER static __device__ __attribute__((always_inline))
WRAPPER void __threadfence() { __nvvm_membar_gl(); }
WRAPPER void __syncwarp(u32 mask = ALL) { __nvvm_bar_warp_sync(mask); }
WRAPPER u32 __shfl_down_sync(u32 mask, u32 v, int d) { return __nvvm_shfl_sync_down_i32(mask, v, d, 31); }
WRAPPER u32 __shfl_up_sync(u32 mask, u32 v, int d) { return __nvvm_shfl_sync_up_i32(mask, v, d, 0); }
WRAPPER u32 __ballot_sync(u32 mask, bool p) { return __nvvm_vote_ballot_sync(mask, p); }
WRAPPER int __popc(u32 v) { return __builtin_popcount(v); }
WRAPPER float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
WRAPPER double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
WRAPPER u32 atomicAdd(u32 *p, u32 v) { return __nvvm_atom_add_gen_i((int *)p, v); }
WRAPPER u32 atomicExch(u32 *p, u32 v) { return __nvvm_atom_xchg_gen_i((int *)p, v); }
WRAPPER u32 atomicCAS(u32 *p, u32 old, u32 v) { return __nvvm_atom_cas_gen_i((int *)p, old, v); }
extern "C" __device__ void __cxa_pure_virtual() {}
#endif

static __device__ inline int item() { return blockIdx.x * blockDim.x + threadIdx.x; }

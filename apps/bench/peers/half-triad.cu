#include <cuda_fp16.h>

#include "grid.cuh"

__global__ void half_triad_kernel(int n, __half *__restrict__ a, const __half *__restrict__ b,
                                  const __half *__restrict__ c, float s) {
  int i = item_x();
  if (i < n) a[i] = __float2half_rn(__half2float(b[i]) + s * __half2float(c[i]));
}

extern "C" void half_triad(int n, __half *a, const __half *b, const __half *c, float s) {
  half_triad_kernel OVER_LINE(n)(n, a, b, c, s);
}

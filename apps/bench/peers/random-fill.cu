#include "grid.cuh"

// The first word of Philox4x32-10 for each element, as the kernel has it.
__global__ void random_fill_kernel(int n, Out x) {
  int i = item_x();
  uint4 c = {(unsigned)i, 0, 0, 0};
  uint2 key = {(unsigned)n, 0};
#pragma unroll
  for (int round = 0; round < 10; round++) {
    c = {__umulhi(c.z, 0xcd9e8d57) ^ c.y ^ key.x, c.z * 0xcd9e8d57, __umulhi(c.x, 0xd2511f53) ^ c.w ^ key.y,
         c.x * 0xd2511f53};
    key = {key.x + 0x9e3779b9, key.y + 0xbb67ae85};
  }
  if (i < n) x[i] = (c.x >> 8) * 0x1p-24f;
}

extern "C" void random_fill(int n, float *x) { random_fill_kernel OVER_LINE(n)(n, x); }

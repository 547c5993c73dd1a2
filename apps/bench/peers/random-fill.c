#include <stdint.h>

// The first word of Philox4x32-10 for each element, as the kernel has it.
void random_fill(int n, float *restrict x) {
#pragma omp parallel for simd
  for (int i = 0; i < n; i++) {
    uint32_t a = i, b = 0, c = 0, d = 0, low = n, high = 0;
#pragma GCC unroll 10
    for (int round = 0; round < 10; round++) {
      uint64_t left = (uint64_t)c * 0xcd9e8d57, right = (uint64_t)a * 0xd2511f53;
      a = (left >> 32) ^ b ^ low;
      b = left;
      c = (right >> 32) ^ d ^ high;
      d = right;
      low += 0x9e3779b9;
      high += 0xbb67ae85;
    }
    x[i] = (int)(a >> 8) * 0x1p-24f;
  }
}

// What the GPU can do at best.
#include <cstddef>

extern "C" int peer_resident_blocks();

extern "C" void limit_copy(char *to, const char *from, size_t bytes) {
  cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice);
}

constexpr int CHAINS = 8;

__global__ void arithmetic_kernel(int steps, float factor, float *sink) {
  float chains[CHAINS], total = 0;
  for (int chain = 0; chain < CHAINS; chain++) chains[chain] = threadIdx.x + chain;
#pragma unroll 32
  for (int step = 0; step < steps; step++)
    for (int chain = 0; chain < CHAINS; chain++) chains[chain] = chains[chain] * factor + 1;
  for (int chain = 0; chain < CHAINS; chain++) total += chains[chain];
  if (total < 0) *sink = total;
}

// Independent chains of multiply-adds. Returns how many operations that is.
extern "C" double limit_arithmetic(int steps, float factor, float *sink) {
  arithmetic_kernel<<<peer_resident_blocks(), 256>>>(steps, factor, sink);
  return 2.0 * steps * CHAINS * 256 * peer_resident_blocks();
}

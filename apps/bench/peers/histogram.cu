#include "grid.cuh"

// Each block counts in shared memory, with one thread for each bin.
__global__ void histogram_kernel(int n, unsigned *__restrict__ bins, const unsigned char *__restrict__ values) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[values[i]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

extern "C" int peer_resident_blocks();

extern "C" void histogram(int n, unsigned *bins, const unsigned char *values) {
  histogram_kernel<<<peer_resident_blocks(), 256>>>(n, bins, values);
}

__global__ void scatter_kernel(int n, Out sums, const int *__restrict__ keys, In weights) {
  int i = item_x();
  if (i < n) atomicAdd(&sums[keys[i]], weights[i]);
}

extern "C" void scatter(int n, Out sums, const int *keys, In weights, int bins) {
  scatter_kernel OVER_LINE(n)(n, sums, keys, weights);
}

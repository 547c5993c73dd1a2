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

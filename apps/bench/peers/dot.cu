static __device__ float warp_sum(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_down_sync(0xffffffff, value, distance);
  return value;
}

__global__ void dot_kernel(int n, const float *__restrict__ x, const float *__restrict__ y, float *result) {
  __shared__ float of_warp[8];
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i] * y[i];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  sum = warp_sum(threadIdx.x < 8 ? of_warp[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicAdd(result, sum);
}

extern "C" int peer_resident_blocks();

extern "C" void dot(int n, const float *x, const float *y, float *result) {
  cudaMemsetAsync(result, 0, sizeof *result);
  dot_kernel<<<peer_resident_blocks(), 256>>>(n, x, y, result);
}

// One bug each. bugs.ptx is `nvcc -ptx -arch=sm_90 -lineinfo bugs.cu`, with the folders taken out of its .file lines.
#include <cassert>
#define KERNEL(name) extern "C" __global__ void name(int *data, int n)

KERNEL(past_the_end) {
  data[threadIdx.x + 1] = 1; // past_the_end
}

KERNEL(before_team_array) {
  __shared__ int row[64];
  row[(int)threadIdx.x - n] = 1; // before_team_array
  __syncthreads();
  data[threadIdx.x] = row[63 - threadIdx.x];
}

KERNEL(misaligned) {
  *(double *)(data + n) = 1; // misaligned
}

KERNEL(after_free) {
  volatile int *block = (int *)malloc(16);
  free((void *)block);
  data[0] = block[2]; // after_free
}

KERNEL(double_free) {
  void *volatile block = malloc(16);
  free(block);
  free(block); // double_free
}

KERNEL(leak) {
  if (threadIdx.x == 5) *(void **)data = malloc(24); // leak
}

KERNEL(missing_barrier) {
  __shared__ int row[64];
  row[threadIdx.x] = n; // missing_barrier
  if (threadIdx.x == 63) data[0] = row[n];
}

KERNEL(missing_warp_barrier) {
  __shared__ int row[64];
  row[threadIdx.x] = n;
  __syncthreads();
  if (threadIdx.x < 2) row[threadIdx.x] += row[threadIdx.x + 1]; // missing_warp_barrier
  __syncthreads();
  data[threadIdx.x] = row[0];
}

KERNEL(missing_fence) {
  if (threadIdx.x == 0) {
    data[1] = n; // missing_fence
    atomicExch(data, 1);
  } else if (threadIdx.x == 40) {
    while (atomicAdd(data, 0) == 0) {}
    data[2] = data[1];
  }
}

KERNEL(unset_team_array) {
  __shared__ int row[64];
  if (threadIdx.x != 9) row[threadIdx.x] = n;
  __syncthreads();
  data[threadIdx.x] = row[63 - threadIdx.x]; // unset_team_array
}

KERNEL(skipped_barrier) {
  if (threadIdx.x < 32) __syncthreads(); // skipped_barrier
  data[threadIdx.x] = n;
}

KERNEL(split_barrier) {
  if (threadIdx.x < 32) {
    data[threadIdx.x] = n;
    __syncthreads(); // split_barrier
  } else {
    __syncthreads();
    data[threadIdx.x] = data[0];
  }
}

KERNEL(crossed_barriers) {
  if (threadIdx.x == 0) __syncwarp(); // crossed_barriers
  else __syncthreads();
}

KERNEL(endless_wait) {
  while (*(volatile int *)data == 0) {} // endless_wait
}

KERNEL(failed_assertion) {
  assert(threadIdx.x != 7); // failed_assertion
}

__global__ void count_kernel(int n, int *counts) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) counts[i] += 1;
}

// The loop is here, so that no foreign call is counted.
extern "C" void launch(int n, int *counts, int times, int wait_for_each) {
  for (int time = 0; time < times; time++) {
    count_kernel<<<(n + 255) / 256, 256>>>(n, counts);
    if (wait_for_each) cudaStreamSynchronize(0);
  }
}

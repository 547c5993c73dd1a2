__global__ void sparse_kernel(int n, float *__restrict__ y, const int *__restrict__ starts,
                              const int *__restrict__ columns, const float *__restrict__ values,
                              const float *__restrict__ x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int k = starts[i]; k < starts[i + 1]; k++) sum += values[k] * x[columns[k]];
  y[i] = sum;
}

extern "C" void sparse(int n, float *y, const int *starts, const int *columns, const float *values, const float *x) {
  sparse_kernel<<<(n + 255) / 256, 256>>>(n, y, starts, columns, values, x);
}

__global__ void triad_kernel(int n, float *__restrict__ a, const float *__restrict__ b, const float *__restrict__ c,
                             float s) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] = b[i] + s * c[i];
}

extern "C" void triad(int n, float *a, const float *b, const float *c, float s) {
  triad_kernel<<<(n + 255) / 256, 256>>>(n, a, b, c, s);
}

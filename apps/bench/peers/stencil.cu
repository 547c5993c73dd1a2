__global__ void stencil_kernel(float *__restrict__ next, const float *__restrict__ grid, int n) {
  int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
  if (i == 0 || j == 0 || i >= n - 1 || j >= n - 1) return;
  int at = i * n + j;
  next[at] = 0.2f * (grid[at] + grid[at - 1] + grid[at + 1] + grid[at - n] + grid[at + n]);
}

extern "C" void stencil(int rows, int cols, float *next, const float *grid, int n) {
  stencil_kernel<<<dim3((cols + 31) / 32, (rows + 7) / 8), dim3(32, 8)>>>(next, grid, n);
}

constexpr int TILE = 16;

__global__ void naive_kernel(float *__restrict__ c, const float *__restrict__ a, const float *__restrict__ b, int n) {
  int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || j >= n) return;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
  c[i * n + j] = sum;
}

extern "C" void naive_product(int rows, int cols, float *c, const float *a, const float *b, int n) {
  naive_kernel<<<dim3((cols + 31) / 32, (rows + 7) / 8), dim3(32, 8)>>>(c, a, b, n);
}

__global__ void tiled_kernel(float *__restrict__ c, const float *__restrict__ a, const float *__restrict__ b, int n) {
  __shared__ float of_a[TILE][TILE], of_b[TILE][TILE];
  int row = blockIdx.y * TILE + threadIdx.y, col = blockIdx.x * TILE + threadIdx.x;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    of_a[threadIdx.y][threadIdx.x] = a[row * n + start + threadIdx.x];
    of_b[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + col];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += of_a[threadIdx.y][k] * of_b[k][threadIdx.x];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

extern "C" void tiled_product(int across, int down, float *c, const float *a, const float *b, int n) {
  tiled_kernel<<<dim3(across, down), dim3(TILE, TILE)>>>(c, a, b, n);
}

__global__ void mandelbrot_kernel(int rows, int cols, int *__restrict__ steps, int width, float left, float top,
                                  float pitch, int limit) {
  int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= rows || j >= cols) return;
  float cx = left + j * pitch, cy = top + i * pitch, x = 0, y = 0;
  int step = 0;
  while (step < limit && x * x + y * y <= 4) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    step++;
  }
  steps[i * width + j] = step;
}

extern "C" void mandelbrot(int rows, int cols, int *steps, int width, float left, float top, float pitch, int limit) {
  dim3 threads(16, 16), blocks((cols + 15) / 16, (rows + 15) / 16);
  mandelbrot_kernel<<<blocks, threads>>>(rows, cols, steps, width, left, top, pitch, limit);
}

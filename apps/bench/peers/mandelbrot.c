void mandelbrot(int rows, int cols, int *restrict steps, int width, float left, float top, float pitch, int limit) {
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < rows; i++) {
#pragma omp simd
    for (int j = 0; j < cols; j++) {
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
  }
}

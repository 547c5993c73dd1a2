void stencil(int rows, int cols, float *restrict next, const float *restrict grid, int n) {
#pragma omp parallel for
  for (int i = 1; i < rows - 1; i++) {
#pragma omp simd
    for (int j = 1; j < cols - 1; j++) {
      int at = i * n + j;
      next[at] = 0.2f * (grid[at] + grid[at - 1] + grid[at + 1] + grid[at - n] + grid[at + n]);
    }
  }
}

#define TILE 16

// The loop over k is outside that over j, so that the inner one runs along rows, in vectors.
void naive_product(int rows, int cols, float *restrict c, const float *restrict a, const float *restrict b, int n) {
#pragma omp parallel for
  for (int i = 0; i < rows; i++) {
    for (int j = 0; j < cols; j++) c[i * n + j] = 0;
    for (int k = 0; k < n; k++) {
#pragma omp simd
      for (int j = 0; j < cols; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
  }
}

void tiled_product(int across, int down, float *restrict c, const float *restrict a, const float *restrict b, int n) {
#pragma omp parallel for collapse(2)
  for (int top = 0; top < down * TILE; top += TILE) {
    for (int left = 0; left < across * TILE; left += TILE) {
      float sum[TILE][TILE] = {0};
      for (int start = 0; start < n; start += TILE) {
        for (int i = 0; i < TILE; i++) {
          for (int k = start; k < start + TILE; k++) {
#pragma omp simd
            for (int j = 0; j < TILE; j++) sum[i][j] += a[(top + i) * n + k] * b[k * n + left + j];
          }
        }
      }
      for (int i = 0; i < TILE; i++)
        for (int j = 0; j < TILE; j++) c[(top + i) * n + left + j] = sum[i][j];
    }
  }
}

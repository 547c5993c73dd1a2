#include <float.h>

void transposed_product(int down, int across, float *restrict c, const float *restrict a, const float *restrict b,
                        int rows, int cols, int depth) {
#pragma omp parallel for
  for (int i = 0; i < rows; i++) {
    for (int j = 0; j < cols; j++) {
      float sum = 0;
      for (int k = 0; k < depth; k++) sum += a[i * depth + k] * b[j * depth + k];
      c[i * cols + j] = sum;
    }
  }
}

// The loop over k is outside that over j, so that the inner one runs along rows, in vectors.
void min_plus_product(int down, int across, float *restrict c, const float *restrict a, const float *restrict b,
                      int rows, int cols, int depth) {
#pragma omp parallel for
  for (int i = 0; i < rows; i++) {
    for (int j = 0; j < cols; j++) c[i * cols + j] = FLT_MAX;
    for (int k = 0; k < depth; k++) {
#pragma omp simd
      for (int j = 0; j < cols; j++) {
        float through = a[i * depth + k] + b[k * cols + j], least = c[i * cols + j];
        c[i * cols + j] = through < least ? through : least;
      }
    }
  }
}

void matrix_vector(int n, float *restrict y, const float *restrict a, const float *restrict x, int rows, int cols) {
#pragma omp parallel for
  for (int i = 0; i < rows; i++) {
    float sum = 0;
    for (int k = 0; k < cols; k++) sum += a[i * cols + k] * x[k];
    y[i] = sum;
  }
}

// Each thread adds whole rows into its own copy of y, so that the inner loop runs along rows, in vectors.
void transposed_matrix_vector(int n, float *restrict y, const float *restrict a, const float *restrict x, int rows,
                              int cols) {
  for (int i = 0; i < cols; i++) y[i] = 0;
#pragma omp parallel for reduction(+ : y[:cols])
  for (int k = 0; k < rows; k++) {
    for (int i = 0; i < cols; i++) y[i] += a[k * cols + i] * x[k];
  }
}

void transpose(int down, int across, float *restrict t, const float *restrict a, int rows, int cols) {
#pragma omp parallel for
  for (int i = 0; i < cols; i++) {
    for (int j = 0; j < rows; j++) t[i * rows + j] = a[j * cols + i];
  }
}

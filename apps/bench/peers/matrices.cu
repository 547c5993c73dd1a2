#include "grid.cuh"

__global__ void transposed_product_kernel(Out c, In a, In b, int rows, int cols, int depth) {
  int i = item_y(), j = item_x();
  if (i >= rows || j >= cols) return;
  float sum = 0;
  for (int k = 0; k < depth; k++) sum += a[i * depth + k] * b[j * depth + k];
  c[i * cols + j] = sum;
}

extern "C" void transposed_product(int down, int across, Out c, In a, In b, int rows, int cols, int depth) {
  transposed_product_kernel OVER_PLANE(down, across)(c, a, b, rows, cols, depth);
}

__global__ void min_plus_kernel(Out c, In a, In b, int rows, int cols, int depth) {
  int i = item_y(), j = item_x();
  if (i >= rows || j >= cols) return;
  float least = INFINITY;
  for (int k = 0; k < depth; k++) least = fminf(least, a[i * depth + k] + b[k * cols + j]);
  c[i * cols + j] = least;
}

extern "C" void min_plus_product(int down, int across, Out c, In a, In b, int rows, int cols, int depth) {
  min_plus_kernel OVER_PLANE(down, across)(c, a, b, rows, cols, depth);
}

__global__ void matrix_vector_kernel(Out y, In a, In x, int rows, int cols) {
  int i = item_x();
  if (i >= rows) return;
  float sum = 0;
  for (int k = 0; k < cols; k++) sum += a[i * cols + k] * x[k];
  y[i] = sum;
}

extern "C" void matrix_vector(int n, Out y, In a, In x, int rows, int cols) {
  matrix_vector_kernel OVER_LINE(n)(y, a, x, rows, cols);
}

__global__ void transposed_matrix_vector_kernel(Out y, In a, In x, int rows, int cols) {
  int i = item_x();
  if (i >= cols) return;
  float sum = 0;
  for (int k = 0; k < rows; k++) sum += a[k * cols + i] * x[k];
  y[i] = sum;
}

extern "C" void transposed_matrix_vector(int n, Out y, In a, In x, int rows, int cols) {
  transposed_matrix_vector_kernel OVER_LINE(n)(y, a, x, rows, cols);
}

__global__ void transpose_kernel(Out t, In a, int rows, int cols) {
  int i = item_y(), j = item_x();
  if (i < cols && j < rows) t[i * rows + j] = a[j * cols + i];
}

extern "C" void transpose(int down, int across, Out t, In a, int rows, int cols) {
  transpose_kernel OVER_PLANE(down, across)(t, a, rows, cols);
}

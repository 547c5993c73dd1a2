#include "grid.cuh"

__global__ void softmax_kernel(int rows, Out y, In x, int cols) {
  int i = item_x();
  if (i >= rows) return;
  float most = -INFINITY, sum = 0;
  for (int k = 0; k < cols; k++) most = fmaxf(most, x[i * cols + k]);
  for (int k = 0; k < cols; k++) sum += expf(x[i * cols + k] - most);
  for (int k = 0; k < cols; k++) y[i * cols + k] = expf(x[i * cols + k] - most) / sum;
}

extern "C" void softmax(int rows, Out y, In x, int cols) { softmax_kernel OVER_LINE(rows)(rows, y, x, cols); }

__global__ void layer_norm_kernel(int rows, Out y, In x, In gain, In bias, int cols) {
  int i = item_x();
  if (i >= rows) return;
  float sum = 0, squares = 0;
  for (int k = 0; k < cols; k++) sum += x[i * cols + k];
  float mean = sum / cols;
  for (int k = 0; k < cols; k++) squares += (x[i * cols + k] - mean) * (x[i * cols + k] - mean);
  float scale = 1 / sqrtf(squares / cols + 1e-5f);
  for (int k = 0; k < cols; k++) y[i * cols + k] = (x[i * cols + k] - mean) * scale * gain[k] + bias[k];
}

extern "C" void layer_norm(int rows, Out y, In x, In gain, In bias, int cols) {
  layer_norm_kernel OVER_LINE(rows)(rows, y, x, gain, bias, cols);
}

__global__ void cosine_kernel(int rows, Out scores, In x, In query, int cols) {
  int i = item_x();
  if (i >= rows) return;
  float dot = 0, row_squares = 0, query_squares = 0;
  for (int k = 0; k < cols; k++) {
    float value = x[i * cols + k];
    dot += value * query[k];
    row_squares += value * value;
    query_squares += query[k] * query[k];
  }
  scores[i] = dot / sqrtf(row_squares * query_squares);
}

extern "C" void cosine_scores(int rows, Out scores, In x, In query, int cols) {
  cosine_kernel OVER_LINE(rows)(rows, scores, x, query, cols);
}

__global__ void nearest_kernel(int rows, int *__restrict__ nearest, In points, In centroids, int count, int cols) {
  int i = item_x();
  if (i >= rows) return;
  int best = 0;
  float least = INFINITY;
  for (int centroid = 0; centroid < count; centroid++) {
    float distance = 0;
    for (int k = 0; k < cols; k++) {
      float difference = points[i * cols + k] - centroids[centroid * cols + k];
      distance += difference * difference;
    }
    if (distance < least) {
      least = distance;
      best = centroid;
    }
  }
  nearest[i] = best;
}

extern "C" void nearest_centroid(int rows, int *nearest, In points, In centroids, int count, int cols) {
  nearest_kernel OVER_LINE(rows)(rows, nearest, points, centroids, count, cols);
}

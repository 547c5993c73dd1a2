#include <float.h>
#include <math.h>

void softmax(int rows, float *restrict y, const float *restrict x, int cols) {
#pragma omp parallel for
  for (int i = 0; i < rows; i++) {
    float most = -FLT_MAX, sum = 0;
    for (int k = 0; k < cols; k++) most = fmaxf(most, x[i * cols + k]);
    for (int k = 0; k < cols; k++) sum += expf(x[i * cols + k] - most);
    for (int k = 0; k < cols; k++) y[i * cols + k] = expf(x[i * cols + k] - most) / sum;
  }
}

void layer_norm(int rows, float *restrict y, const float *restrict x, const float *restrict gain,
                const float *restrict bias, int cols) {
#pragma omp parallel for
  for (int i = 0; i < rows; i++) {
    float sum = 0, squares = 0;
    for (int k = 0; k < cols; k++) sum += x[i * cols + k];
    float mean = sum / cols;
    for (int k = 0; k < cols; k++) squares += (x[i * cols + k] - mean) * (x[i * cols + k] - mean);
    float scale = 1 / sqrtf(squares / cols + 1e-5f);
    for (int k = 0; k < cols; k++) y[i * cols + k] = (x[i * cols + k] - mean) * scale * gain[k] + bias[k];
  }
}

void cosine_scores(int rows, float *restrict scores, const float *restrict x, const float *restrict query, int cols) {
#pragma omp parallel for
  for (int i = 0; i < rows; i++) {
    float dot = 0, row_squares = 0, query_squares = 0;
    for (int k = 0; k < cols; k++) {
      float value = x[i * cols + k];
      dot += value * query[k];
      row_squares += value * value;
      query_squares += query[k] * query[k];
    }
    scores[i] = dot / sqrtf(row_squares * query_squares);
  }
}

void nearest_centroid(int rows, int *restrict nearest, const float *restrict points, const float *restrict centroids,
                      int count, int cols) {
#pragma omp parallel for
  for (int i = 0; i < rows; i++) {
    int best = 0;
    float least = FLT_MAX;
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
}

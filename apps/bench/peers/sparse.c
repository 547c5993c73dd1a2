void sparse(int n, float *restrict y, const int *restrict starts, const int *restrict columns,
            const float *restrict values, const float *restrict x) {
  // The rows are too short for a simd clause to pay.
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = starts[i]; k < starts[i + 1]; k++) sum += values[k] * x[columns[k]];
    y[i] = sum;
  }
}

void dot(int n, const float *restrict x, const float *restrict y, float *result) {
  float sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += x[i] * y[i];
  *result = sum;
}

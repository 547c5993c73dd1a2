void triad(int n, float *restrict a, const float *restrict b, const float *restrict c, float s) {
#pragma omp parallel for simd
  for (int i = 0; i < n; i++) a[i] = b[i] + s * c[i];
}

void histogram(int n, unsigned *restrict bins, const unsigned char *restrict values) {
#pragma omp parallel for reduction(+ : bins[:256])
  for (int i = 0; i < n; i++) bins[values[i]]++;
}

void scatter(int n, float *restrict sums, const int *restrict keys, const float *restrict weights, int bins) {
#pragma omp parallel for reduction(+ : sums[:bins])
  for (int i = 0; i < n; i++) sums[keys[i]] += weights[i];
}

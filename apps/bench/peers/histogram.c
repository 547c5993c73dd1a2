void histogram(int n, unsigned *restrict bins, const unsigned char *restrict values) {
#pragma omp parallel for reduction(+ : bins[:256])
  for (int i = 0; i < n; i++) bins[values[i]]++;
}

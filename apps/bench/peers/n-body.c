#include <math.h>

void n_body(int n, float *restrict pull, const float *restrict x, const float *restrict y, const float *restrict z,
            const float *restrict mass, float softening) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
    for (int other = 0; other < n; other++) {
      float dx = x[other] - x[i], dy = y[other] - y[i], dz = z[other] - z[i];
      float squared = dx * dx + dy * dy + dz * dz + softening;
      float strength = mass[other] / (squared * sqrtf(squared));
      ax += dx * strength;
      ay += dy * strength;
      az += dz * strength;
    }
    pull[3 * i] = ax;
    pull[3 * i + 1] = ay;
    pull[3 * i + 2] = az;
  }
}

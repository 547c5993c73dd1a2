#include <math.h>

void spheres(int rows, int cols, float *restrict image, const float *restrict spheres, int count, int width) {
#pragma omp parallel for
  for (int i = 0; i < rows; i++) {
#pragma omp simd
    for (int j = 0; j < cols; j++) {
      float x = (float)(2 * j - width) / width, y = (float)(2 * i - width) / width;
      float scale = 1 / sqrtf(x * x + y * y + 1), dx = x * scale, dy = y * scale, nearest = 1e30f;
      int hit = -1;
      for (int s = 0; s < count; s++) {
        float cx = spheres[4 * s], cy = spheres[4 * s + 1], cz = spheres[4 * s + 2], radius = spheres[4 * s + 3];
        float along = cx * dx + cy * dy + cz * scale;
        float inside = radius * radius - (cx * cx + cy * cy + cz * cz - along * along);
        if (inside < 0) continue;
        float distance = along - sqrtf(inside);
        if (distance > 0 && distance < nearest) {
          nearest = distance;
          hit = s;
        }
      }
      float light = 0.1f;
      if (hit >= 0) {
        float up = (spheres[4 * hit + 1] - nearest * dy) / spheres[4 * hit + 3];
        float back = (spheres[4 * hit + 2] - nearest * scale) / spheres[4 * hit + 3];
        light += fmaxf(0, 0.6f * up + 0.8f * back) / (1 + 0.01f * nearest);
      }
      image[i * width + j] = fminf(light, 1);
    }
  }
}

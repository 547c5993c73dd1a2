#include <stdlib.h>

void convolution(int filters, int rows, int cols, float *restrict y, const float *restrict x,
                 const float *restrict weights, int channels, int height, int width) {
#pragma omp parallel for collapse(2)
  for (int i = 0; i < filters; i++) {
    for (int j = 0; j < height; j++) {
      for (int k = 0; k < width; k++) {
        float sum = 0;
        for (int channel = 0; channel < channels; channel++) {
          for (int down = 0; down < 3; down++) {
            for (int across = 0; across < 3; across++) {
              int row = j + down - 1, col = k + across - 1;
              if (row < 0 || row >= height || col < 0 || col >= width) continue;
              float weight = weights[((i * channels + channel) * 3 + down) * 3 + across];
              sum += weight * x[(channel * height + row) * width + col];
            }
          }
        }
        y[(i * height + j) * width + k] = sum;
      }
    }
  }
}

static inline int clamp(int index, int extent) { return index < 0 ? 0 : index < extent ? index : extent - 1; }

void rgb_filter(int rows, int cols, unsigned char *restrict filtered, const unsigned char *restrict image, int height,
                int width) {
#pragma omp parallel for
  for (int i = 0; i < height; i++) {
    for (int j = 0; j < width; j++) {
      for (int colour = 0; colour < 3; colour++) {
        int sum = 0;
        for (int down = -1; down <= 1; down++) {
          for (int across = -1; across <= 1; across++) {
            int pixel = clamp(i + down, height) * width + clamp(j + across, width);
            sum += (2 - abs(down)) * (2 - abs(across)) * image[3 * pixel + colour];
          }
        }
        filtered[3 * (i * width + j) + colour] = sum >> 4;
      }
    }
  }
}

#include "grid.cuh"

__global__ void convolution_kernel(Out y, In x, In weights, int channels, int height, int width) {
  int i = blockIdx.z, j = item_y(), k = item_x();
  if (j >= height || k >= width) return;
  float sum = 0;
  for (int channel = 0; channel < channels; channel++) {
    for (int down = 0; down < 3; down++) {
      for (int across = 0; across < 3; across++) {
        int row = j + down - 1, col = k + across - 1;
        if (row < 0 || row >= height || col < 0 || col >= width) continue;
        sum += weights[((i * channels + channel) * 3 + down) * 3 + across] * x[(channel * height + row) * width + col];
      }
    }
  }
  y[(i * height + j) * width + k] = sum;
}

extern "C" void convolution(int filters, int rows, int cols, Out y, In x, In weights, int channels, int height,
                            int width) {
  convolution_kernel OVER_PLANES(filters, rows, cols)(y, x, weights, channels, height, width);
}

__global__ void rgb_kernel(unsigned char *__restrict__ filtered, const unsigned char *__restrict__ image, int height,
                           int width) {
  int i = item_y(), j = item_x();
  if (i >= height || j >= width) return;
  for (int colour = 0; colour < 3; colour++) {
    int sum = 0;
    for (int down = -1; down <= 1; down++) {
      int row = min(max(i + down, 0), height - 1);
      for (int across = -1; across <= 1; across++) {
        int col = min(max(j + across, 0), width - 1);
        sum += (2 - abs(down)) * (2 - abs(across)) * image[3 * (row * width + col) + colour];
      }
    }
    filtered[3 * (i * width + j) + colour] = sum >> 4;
  }
}

extern "C" void rgb_filter(int rows, int cols, unsigned char *filtered, const unsigned char *image, int height,
                           int width) {
  rgb_kernel OVER_PLANE(rows, cols)(filtered, image, height, width);
}

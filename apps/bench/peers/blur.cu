__global__ void blur_kernel(unsigned char *__restrict__ blurred, const unsigned char *__restrict__ image, int width,
                            int height) {
  int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= height || j >= width) return;
  int sum = 0;
  for (int down = -1; down <= 1; down++) {
    int row = min(max(i + down, 0), height - 1);
    for (int across = -1; across <= 1; across++) sum += image[row * width + min(max(j + across, 0), width - 1)];
  }
  blurred[i * width + j] = sum / 9;
}

extern "C" void blur(int rows, int cols, unsigned char *blurred, const unsigned char *image, int width, int height) {
  blur_kernel<<<dim3((cols + 31) / 32, (rows + 7) / 8), dim3(32, 8)>>>(blurred, image, width, height);
}

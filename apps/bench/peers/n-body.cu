__global__ void n_body_kernel(int n, float *__restrict__ pull, const float *__restrict__ x, const float *__restrict__ y,
                              const float *__restrict__ z, const float *__restrict__ mass, float softening) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float ax = 0, ay = 0, az = 0;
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

extern "C" void n_body(int n, float *pull, const float *x, const float *y, const float *z, const float *mass,
                       float softening) {
  n_body_kernel<<<(n + 255) / 256, 256>>>(n, pull, x, y, z, mass, softening);
}

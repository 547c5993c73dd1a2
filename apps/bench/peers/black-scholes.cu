static __device__ float normal(float d) {
  float k = 1 / (1 + 0.2316419f * fabsf(d));
  float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * expf(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

__global__ void black_scholes_kernel(int n, float *__restrict__ call, float *__restrict__ put,
                                     const float *__restrict__ spot, const float *__restrict__ strike,
                                     const float *__restrict__ years, float rate, float volatility) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float spread = volatility * sqrtf(years[i]);
  float d = (logf(spot[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
  float discounted = strike[i] * expf(-rate * years[i]);
  float value = spot[i] * normal(d) - discounted * normal(d - spread);
  call[i] = value;
  put[i] = value + (discounted - spot[i]);
}

extern "C" void black_scholes(int n, float *call, float *put, const float *spot, const float *strike,
                              const float *years, float rate, float volatility) {
  black_scholes_kernel<<<(n + 255) / 256, 256>>>(n, call, put, spot, strike, years, rate, volatility);
}

#include <math.h>

// glibc has vector versions of these, which gcc may use once errno is out of the way.
#if defined(__NO_MATH_ERRNO__) && defined(__GLIBC__) && defined(__x86_64__)
#pragma omp declare simd notinbranch
float expf(float);
#pragma omp declare simd notinbranch
float logf(float);
#endif

static inline float normal(float d) {
  float k = 1 / (1 + 0.2316419f * fabsf(d));
  float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * expf(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

void black_scholes(int n, float *restrict call, float *restrict put, const float *restrict spot,
                   const float *restrict strike, const float *restrict years, float rate, float volatility) {
#pragma omp parallel for simd
  for (int i = 0; i < n; i++) {
    float spread = volatility * sqrtf(years[i]);
    float d = (logf(spot[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
    float discounted = strike[i] * expf(-rate * years[i]);
    float value = spot[i] * normal(d) - discounted * normal(d - spread);
    call[i] = value;
    put[i] = value + (discounted - spot[i]);
  }
}

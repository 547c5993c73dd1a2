// What the machine can do at best.
#include <omp.h>
#include <string.h>

void limit_copy(char *to, const char *from, size_t bytes) {
#pragma omp parallel
  {
    size_t part = omp_get_thread_num(), parts = omp_get_num_threads();
    size_t start = bytes * part / parts, end = bytes * (part + 1) / parts;
    memcpy(to + start, from + start, end - start);
  }
}

#if defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX__)
#define LANES 8
#else
#define LANES 4
#endif
#define CHAINS 12

typedef float vector __attribute__((vector_size(4 * LANES)));

// Independent chains of multiply-adds in the widest vectors. Returns how many operations that was.
double limit_arithmetic(int steps, float factor, float *sink) {
  float total = 0;
#pragma omp parallel reduction(+ : total)
  {
    vector chains[CHAINS];
    for (int chain = 0; chain < CHAINS; chain++) chains[chain] = (vector){0} + (float)chain;
    for (int step = 0; step < steps; step++)
      for (int chain = 0; chain < CHAINS; chain++) chains[chain] = chains[chain] * factor + factor;
    for (int chain = 0; chain < CHAINS; chain++)
      for (int lane = 0; lane < LANES; lane++) total += chains[chain][lane];
  }
  *sink = total;
  return 2.0 * steps * CHAINS * LANES * omp_get_max_threads();
}

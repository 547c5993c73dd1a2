// What the machine can do at best.
#include <omp.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>

// Streaming stores do not read the lines that they replace. memcpy uses them only past a size of its own choosing.
static void copy_part(char *to, const char *from, size_t bytes) {
  size_t at = -(size_t)to % 64 < bytes ? -(size_t)to % 64 : bytes;
  memcpy(to, from, at);
  for (; at + 64 <= bytes; at += 64)
    for (size_t part = at; part < at + 64; part += 16)
      _mm_stream_si128((__m128i *)(to + part), _mm_loadu_si128((const __m128i *)(from + part)));
  _mm_sfence();
  memcpy(to + at, from + at, bytes - at);
}
#else
#define copy_part memcpy
#endif

void limit_copy(char *to, const char *from, size_t bytes) {
#pragma omp parallel
  {
    size_t part = omp_get_thread_num(), parts = omp_get_num_threads();
    size_t start = bytes * part / parts, end = bytes * (part + 1) / parts;
    copy_part(to + start, from + start, end - start);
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

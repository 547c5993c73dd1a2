// These convert only numbers that are normal and positive. gcc 12 does not vectorise _Float16, and earlier ones lack it.
enum { REBIAS = (127 - 15) << 23 };

typedef union {
  unsigned bits;
  float real;
} Word;

static inline float widen(unsigned short half) { return (Word){.bits = (half << 13) + REBIAS}.real; }

static inline unsigned short narrow(float real) {
  unsigned bits = (Word){.real = real}.bits - REBIAS;
  return (bits + 0xfff + (bits >> 13 & 1)) >> 13;
}

void half_triad(int n, unsigned short *restrict a, const unsigned short *restrict b, const unsigned short *restrict c,
                float s) {
#pragma omp parallel for simd
  for (int i = 0; i < n; i++) a[i] = narrow(widen(b[i]) + s * widen(c[i]));
}

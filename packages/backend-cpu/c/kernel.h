/* What a generated kernel is given. The code generator writes the same declaration into every kernel. */
#ifndef OFFLOAD_KERNEL_H
#define OFFLOAD_KERNEL_H

typedef struct Worker Worker;
struct Worker {
  const double *slots;
  void *const *addresses;
  char *scratch;
  const int *stopped;
  int (*claim)(Worker *);
  void (*fault)(Worker *, unsigned site, unsigned low, unsigned high);
  void (*log)(Worker *, unsigned site, unsigned count, const unsigned *words);
};

#endif

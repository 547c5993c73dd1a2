/** What generated C and its caller agree on. */

/** The kernel's symbol: `void offload_kernel(Worker *)`. Each thread of a launch calls it once. */
export const ENTRY = "offload_kernel";

/** `addresses` has the lists of partials, and then one entry for each parameter. */
export const WORKER = `typedef struct Worker Worker;
struct Worker {
  const double *slots;
  void *const *addresses;
  char *scratch;
  const int *stopped;
  int (*claim)(Worker *);
  void (*fault)(Worker *, unsigned site, unsigned low, unsigned high);
  void (*log)(Worker *, unsigned site, unsigned count, const unsigned *words);
};`;

/** The code means what the IR says only under these flags. Arrays of different types may overlap. */
export const FLAGS: readonly string[] = ["-std=gnu11", "-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing"];

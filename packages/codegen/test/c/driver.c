/* Runs a compiled kernel on one thread: driver LIBRARY < request > reply. Every number in both is a double.
 * Request: chunks, scratch bytes, slots, arrays; the slots; for each array its size, then its bytes.
 * Reply: the bytes of each array. Faults and logs are lines on stderr. Arrays touch an inaccessible page, behind them
 * or, given a second argument, in front. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

WORKER

enum { PAGE = 65536 };
static int unclaimed, stopped;

static double number(void) {
  double value;
  if (fread(&value, sizeof value, 1, stdin) != 1) exit(2);
  return value;
}

static char *fenced(size_t bytes, int at_start) {
  size_t room = (bytes + PAGE - 1) / PAGE * PAGE;
  char *start = (char *)mmap(0, room + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + PAGE;
  mprotect(start, room, PROT_READ | PROT_WRITE);
  return at_start ? start : start + room - bytes;
}

/* Backwards, since no result may depend on the order. */
static int claim(Worker *worker) { return --unclaimed; }

static void fault(Worker *worker, unsigned site, unsigned low, unsigned high) {
  fprintf(stderr, "fault %u %u %u\n", site, low, high);
}

static void log_line(Worker *worker, unsigned site, unsigned count, const unsigned *words) {
  fprintf(stderr, "log %u", site);
  while (count--) fprintf(stderr, " %u", *words++);
  fprintf(stderr, "\n");
}

int main(int argc, char **argv) {
  void *library = dlopen(argv[1], RTLD_NOW);
  if (!library) return fprintf(stderr, "%s\n", dlerror());
  unclaimed = number();
  char *scratch = fenced(number(), 0);
  int slot_count = number(), array_count = number();
  double slots[slot_count];
  void *addresses[array_count];
  size_t sizes[array_count];
  for (int at = 0; at < slot_count; at++) slots[at] = number();
  for (int at = 0; at < array_count; at++) {
    addresses[at] = fenced(sizes[at] = number(), argc > 2);
    if (fread(addresses[at], 1, sizes[at], stdin) != sizes[at]) return 2;
  }
  Worker worker = {slots, addresses, scratch, &stopped, claim, fault, log_line};
  ((void (*)(Worker *))dlsym(library, "offload_kernel"))(&worker);
  for (int at = 0; at < array_count; at++) fwrite(addresses[at], 1, sizes[at], stdout);
}

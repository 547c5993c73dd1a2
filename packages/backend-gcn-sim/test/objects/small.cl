// The source of the code objects here, which let most tests run without clang. build.sh makes them.
#define THREAD __builtin_amdgcn_workitem_id_x()
#define ITEM (__builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + THREAD)

global int counter = 5;
global int *global counter_pointer = &counter;
constant int primes[4] = {2, 3, 5, 7};

static void sync(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

kernel void scale(global float *x, float by) {
  x[ITEM] /= by;
}

kernel void count(global int *out) {
  out[ITEM] = primes[ITEM % 4];
  __atomic_fetch_add(counter_pointer, 1, __ATOMIC_RELAXED);
}

kernel void reverse(global int *x, int careful, int shift) {
  local int staged[128];
  staged[THREAD + shift] = x[THREAD];
  if (careful) sync();
  x[THREAD] = staged[127 - THREAD];
}

kernel void split_barrier(global int *x) {
  if (THREAD < 64) {
    x[THREAD] = 1;
    sync();
  } else {
    x[THREAD] = 2;
  }
}

kernel void pick(global int *x) {
  volatile int own[8];
  own[x[ITEM]] = 1;
}

kernel void check(global int *x) {
  if (x[ITEM] < 0) __builtin_trap();
}

kernel void await(volatile global int *flag) {
  while (*flag == 0) {}
}

kernel void endless(volatile global int *x) {
  for (;;) ++*x;
}

kernel void add_at(global char *bytes, int offset) {
  __atomic_fetch_add((global int *)(bytes + offset), 1, __ATOMIC_RELAXED);
}

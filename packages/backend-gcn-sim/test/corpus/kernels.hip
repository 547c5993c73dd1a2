// HIP kernels that need no headers or device library. hip.ts has their inputs and their answers.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define KERNEL extern "C" __global__ void
#define NOINLINE __device__ __attribute__((noinline))

using u32 = unsigned;
using u64 = unsigned long long;

constexpr u32 WIDTH = __AMDGCN_WAVEFRONT_SIZE__;

static __device__ u32 thread() { return __builtin_amdgcn_workitem_id_x(); }
static __device__ u32 team() { return __builtin_amdgcn_workgroup_id_x(); }
static __device__ u32 item() { return team() * __builtin_amdgcn_workgroup_size_x() + thread(); }
static __device__ u32 lane() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }

static __device__ void sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

static __device__ u64 ballot(bool vote) {
#if __AMDGCN_WAVEFRONT_SIZE__ == 32
  return __builtin_amdgcn_ballot_w32(vote);
#else
  return __builtin_amdgcn_ballot_w64(vote);
#endif
}

template <class T> static __device__ T shuffle_xor(T value, u32 mask) {
  int words[sizeof(T) / 4];
  __builtin_memcpy(words, &value, sizeof(T));
  for (int &word : words) word = __builtin_amdgcn_ds_bpermute((lane() ^ mask) * 4, word);
  __builtin_memcpy(&value, words, sizeof(T));
  return value;
}

KERNEL butterfly_sum(double *values) {
  double sum = values[item()];
  for (u32 mask = 16; mask > 0; mask /= 2) sum += shuffle_xor(sum, mask);
  values[item()] = sum;
}

KERNEL compact(const int *in, int *out, u32 *count) {
  int value = in[item()];
  u64 keepers = ballot(value % 3 == 0);
  u32 start = 0;
  if (lane() == 0) start = __atomic_fetch_add(count, __builtin_popcountll(keepers), __ATOMIC_RELAXED);
  start = __builtin_amdgcn_readfirstlane(start);
  if (value % 3 == 0) out[start + __builtin_popcountll(keepers & ((1ull << lane()) - 1))] = value;
}

KERNEL row_scan(int *values, float *mirrored) {
  int sum = values[item()];
  sum += __builtin_amdgcn_update_dpp(0, sum, 0x111, 15, 15, false);
  sum += __builtin_amdgcn_update_dpp(0, sum, 0x112, 15, 15, true);
  sum += __builtin_amdgcn_update_dpp(0, sum, 0x114, 15, 14, false);
  sum += __builtin_amdgcn_update_dpp(0, sum, 0x118, 15, 12, false);
  values[item()] = sum;
  float own = sum;
  mirrored[item()] = own - __builtin_bit_cast(float, __builtin_amdgcn_mov_dpp(__builtin_bit_cast(int, own), 0x140, 15, 15, true));
}

KERNEL lane_moves(const int *in, int *out, int chosen) {
  int value = in[item()], *results = out + item() * 5;
  results[0] = __builtin_amdgcn_ds_swizzle(value, 0x8000 | 0b00011011);
  results[1] = __builtin_amdgcn_ds_swizzle(value, (5 << 10) | 31);
  results[2] = __builtin_amdgcn_readlane(value, chosen);
  results[3] = __builtin_amdgcn_ds_permute(((lane() & ~31) | ((lane() + 3) & 31)) * 4, value);
  results[4] = __builtin_amdgcn_mov_dpp(value, 0x123, 15, 15, true);
}

// The compiler turns each of these into a scan across the wavefront and one atomic.
KERNEL combined_atomics(const u32 *in, u32 *totals, u32 *tickets) {
  u32 value = in[item()];
  if (value % 5 == 0) return;
  tickets[item()] = __atomic_fetch_add(totals, value, __ATOMIC_RELAXED);
  __atomic_fetch_max(totals + 1, value, __ATOMIC_RELAXED);
  __atomic_fetch_xor(totals + 2, value, __ATOMIC_RELAXED);
}

static NOINLINE int partitions(int n, int largest) {
  if (n == 0) return 1;
  int ways = 0;
  for (int part = 1; part <= n && part <= largest; part++) ways += partitions(n - part, part);
  return ways;
}

KERNEL recursion(int *ways) { ways[item()] = partitions(item() % 9, 9); }

struct Shape {
  virtual __device__ float area() const = 0;
};
struct Square : Shape {
  float side;
  __device__ Square(float side) : side(side) {}
  __device__ float area() const override { return side * side; }
};
struct Triangle : Shape {
  float base, height;
  __device__ Triangle(float base, float height) : base(base), height(height) {}
  __device__ float area() const override { return base * height / 2; }
};
extern "C" __device__ void __cxa_pure_virtual() { __builtin_trap(); }
static NOINLINE float area_of(const Shape &shape) { return shape.area(); }

KERNEL virtual_calls(float *sizes) {
  float size = sizes[item()];
  Square square(size);
  Triangle triangle(size, 3);
  sizes[item()] = area_of(item() % 3 ? static_cast<const Shape &>(square) : triangle);
}

static NOINLINE int twice(int value) { return 2 * value; }
static NOINLINE int negated(int value) { return -value; }
static NOINLINE int squared(int value) { return value * value; }
__device__ int (*steps[3])(int) = {twice, negated, squared};
__device__ int calls = 7;
__device__ int *counter = &calls;
__constant__ short offsets[3] = {100, -200, 300};

KERNEL function_table(int *values) {
  values[item()] = steps[item() % 3](values[item()]) + offsets[item() % 3];
  __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

static NOINLINE void bump(short *anywhere, int by) {
  anywhere[0] += by;
  anywhere[1] = anywhere[0] * 2;
}

KERNEL generic_pointers(short *global) {
  __shared__ short shared[256];
  short own[2] = {1, 1};
  short *pairs[] = {own, shared + 2 * thread(), global + 2 * item()};
  pairs[1][0] = pairs[1][1] = 2;
  bump(pairs[item() % 3], item());
  pairs[2][0] = own[1] + pairs[1][1] + pairs[2][1];
}

template <class T> static __device__ void every_atomic(T *cells, T value) {
  __atomic_fetch_add(cells + 0, value, __ATOMIC_RELAXED);
  __atomic_fetch_sub(cells + 1, value, __ATOMIC_ACQ_REL);
  __atomic_fetch_min(cells + 2, value, __ATOMIC_RELAXED);
  __atomic_fetch_max(cells + 3, value, __ATOMIC_SEQ_CST);
  if constexpr (T(0.5) == 0) {
    __atomic_fetch_and(cells + 4, value | ~T(6), __ATOMIC_RELAXED);
    __atomic_fetch_or(cells + 5, value & 0x50, __ATOMIC_RELAXED);
    __atomic_fetch_xor(cells + 6, value, __ATOMIC_RELAXED);
    __atomic_fetch_add(cells + 7, __atomic_exchange_n(cells + 8, value, __ATOMIC_RELAXED), __ATOMIC_RELAXED);
    T seen = __atomic_load_n(cells + 9, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(cells + 9, &seen, seen + 3, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
  }
}

// Two sets of ten cells in global memory, then two that come from team memory. Odd and even threads each have one.
template <class T> static __device__ void atomics(const T *in, T *cells) {
  __shared__ T shared[20];
  if (thread() < 20) shared[thread()] = cells[20 + thread()];
  sync();
  every_atomic(cells + thread() % 2 * 10, in[thread()]);
  every_atomic(shared + thread() % 2 * 10, in[thread()]);
  sync();
  if (thread() < 20) cells[20 + thread()] = shared[thread()];
}

KERNEL atomics_i32(const int *in, int *cells) { atomics(in, cells); }
KERNEL atomics_u32(const u32 *in, u32 *cells) { atomics(in, cells); }
KERNEL atomics_i64(const long long *in, long long *cells) { atomics(in, cells); }
KERNEL atomics_u64(const u64 *in, u64 *cells) { atomics(in, cells); }
KERNEL atomics_f32(const float *in, float *cells) { atomics(in, cells); }
KERNEL atomics_f64(const double *in, double *cells) { atomics(in, cells); }

struct Polynomial {
  signed char degree;
  short shift;
  double coefficients[6];
};

KERNEL horner(Polynomial polynomial, double *values) {
  double x = values[item()] + polynomial.shift, sum = 0;
  for (int power = polynomial.degree; power >= 0; power--) sum = sum * x + polynomial.coefficients[power];
  values[item()] = sum;
}

// More values are live than a team of 1024 has registers for.
KERNEL spills(volatile u32 *data, int rounds) {
  constexpr int COUNT = 140;
  u32 live[COUNT];
  volatile u32 *own = data + item() * COUNT;
#pragma unroll
  for (int at = 0; at < COUNT; at++) live[at] = own[at];
  for (int round = 0; round < rounds; round++) own[0] = round;
#pragma unroll
  for (int at = 0; at < COUNT; at++) own[at] = live[COUNT - 1 - at] + at;
}

KERNEL bytecode(const unsigned char *program, int length, int *values) {
  int value = values[item()];
  for (int at = 0; at < length; at++) {
    switch ((program[at] + item()) % 7) {
    case 0: value += at; break;
    case 1: value = u32(value) << 3; break;
    case 2: value /= 7; break;
    case 3: value ^= 0x5555; [[fallthrough]];
    case 4: value = ~value; break;
    case 5: at += value & 1; continue;
    default: if (value % 11 == 0) goto done;
    }
    value = short(value);
  }
done:
  values[item()] = value;
}

KERNEL last_team_sums(const int *in, int *partials, u32 *finished, int *total, u32 teams) {
  __shared__ int sum;
  __shared__ bool last;
  if (thread() == 0) sum = 0;
  sync();
  __atomic_fetch_add(&sum, in[item()], __ATOMIC_RELAXED);
  sync();
  if (thread() == 0) {
    partials[team()] = sum;
    last = __builtin_amdgcn_atomic_inc32(finished, teams - 1, __ATOMIC_ACQ_REL, "agent") == teams - 1;
  }
  sync();
  if (last && thread() < teams) __atomic_fetch_add(total, partials[thread()], __ATOMIC_RELAXED);
}

// Each team waits for the one after it, so all must be on the GPU at once.
KERNEL relay(u32 *turn, u32 *order, u32 teams) {
  if (thread() != 0) return;
  u32 own = teams - 1 - team();
  while (__atomic_load_n(turn, __ATOMIC_ACQUIRE) != own) __builtin_amdgcn_s_sleep(1);
  order[own] = own == 0 ? 1 : order[own - 1] * 2 + team();
  __atomic_fetch_add(turn, 1, __ATOMIC_RELEASE);
}

KERNEL modular_power(u64 *values, u64 exponent, u64 modulus) {
  u64 base = values[item()] % modulus, result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent & 1) result = (unsigned __int128)result * base % modulus;
    base = (unsigned __int128)base * base % modulus;
  }
  values[item()] = result;
}

KERNEL byte_copies(const unsigned char *in, unsigned char *out) {
  extern __shared__ unsigned char staging[];
  unsigned char own[40];
  __builtin_memset(own, item(), sizeof(own));
  __builtin_memcpy(own + 3, in + item(), item() % 37);
  __builtin_memcpy(staging + 40 * thread(), own, sizeof(own));
  sync();
  __builtin_memcpy(out + 41 * item(), staging + 40 * (thread() ^ 65), 40);
}

// Integers, structures, calls and the state spaces.
#include "prelude.h"

KERNEL(mix_64, u64, u64) {
  u64 x = in[item()];
  x = (x ^ x >> 31) * 0x9fb21c651e98df25ull;
  x = (x << (x & 63) | x >> (-x & 63)) + (u64)((i64)x >> 17);
  out[item()] = x % 1000003 + x / 7;
}

KERNEL(divide_64, i64, i64) {
  i64 a = in[item()], b = in[n + item()] >> item() % 60 | 1;
  out[2 * item()] = a / b + (i64)((u64)a % (u64)b);
  out[2 * item() + 1] = a % b - (int)a / (int)b;
}

KERNEL(modular_power, u64, u64) {
  const u64 prime = 4294967291ull;
  u64 base = in[item()] % prime, result = 1;
  for (u32 exponent = in[n + item()]; exponent != 0; exponent /= 2, base = base * base % prime) {
    if (exponent & 1) result = result * base % prime;
  }
  out[item()] = result;
}

KERNEL(product_128, u64, u64) {
  unsigned __int128 wide = (unsigned __int128)in[item()] * in[n + item()];
  wide += (unsigned __int128)in[2 * n + item()] << 37;
  wide -= in[3 * n + item()];
  out[2 * item()] = wide, out[2 * item() + 1] = wide >> 64;
}

KERNEL(narrow_integers, signed char, short) {
  signed char a = in[item()];
  unsigned char b = in[n + item()];
  short product = a * b;
  unsigned short folded = (unsigned short)product / (b | 1) + (a >> 2);
  out[2 * item()] = product % 37, out[2 * item() + 1] = (signed char)folded < a ? folded : -folded;
}

KERNEL(checksum, unsigned char, u32) {
  u32 crc = ~0u;
  for (int i = 0; i < 16; i++) {
    crc ^= in[item() * 16 + i];
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (0xedb88320u & -(crc & 1));
  }
  out[item()] = ~crc;
}

KERNEL(collatz, u32, u32) {
  u32 steps = 0;
  for (u64 x = in[item()] % 5000 + 1; x != 1; steps++) x = x & 1 ? 3 * x + 1 : x / 2;
  out[item()] = steps;
}

KERNEL(conversions, double, i64) {
  double x = in[item()];
  i64 whole = x * 4e18;
  out[4 * item()] = whole;
  out[4 * item() + 1] = (i64)(float)whole + (short)(x * 3e4) + (u32)(x * x * 4e9);
  out[4 * item() + 2] = (u64)((double)(u64)whole / 3);
  out[4 * item() + 3] = (int)((float)x * 1e9f);
}

struct Body {
  double mass;
  char kind;
  float place[3];
  unsigned short charge : 5, spin : 9;
};

static __device__ __noinline__ Body merged(Body a, const Body &b) {
  a.mass += b.mass;
  a.kind ^= b.kind;
  for (int axis = 0; axis < 3; axis++) a.place[(axis + (a.kind & 1)) % 3] -= b.place[axis];
  a.charge += b.spin;
  return a;
}

KERNEL(structures, float, double) {
  Body bodies[2] = {};
  for (int k = 0; k < 2; k++) {
    const float *row = in + 4 * item() + k;
    bodies[k].mass = row[0], bodies[k].kind = (int)(row[1] * 100), bodies[k].spin = (int)(row[2] * 200);
    for (int axis = 0; axis < 3; axis++) bodies[k].place[axis] = row[axis];
  }
  Body sum = merged(bodies[0], bodies[1]);
  out[item()] = sum.mass + sum.kind + sum.place[0] - sum.place[1] + sum.place[2] + sum.charge;
}

struct alignas(16) Quad {
  float x, y, z, w;
};

// Random bits include NaNs with payloads, which a move must keep.
KERNEL(vector_moves, Quad, Quad) {
  Quad quad = in[item()];
  out[item()] = item() & 1 ? Quad{quad.w, quad.z, quad.y, quad.x} : quad;
}

static __device__ __noinline__ u32 paths(u32 across, u32 down, u32 *calls) {
  ++*calls;
  return across == 0 || down == 0 ? 1 : paths(across - 1, down, calls) + paths(across, down - 1, calls);
}

KERNEL(recursion, u32, u32) {
  u32 calls = 0;
  out[2 * item()] = paths(in[item()] % 3, in[n + item()] % 4, &calls);
  out[2 * item() + 1] = calls;
}

static __device__ u32 plus(u32 a, u32 b) { return a + b; }
static __device__ u32 times(u32 a, u32 b) { return a * b; }
static __device__ u32 larger(u32 a, u32 b) { return a > b ? a : b; }
__device__ u32 (*operations[3])(u32, u32) = {plus, times, larger};

KERNEL(function_table, u32, u32) {
  u32 value = in[item()];
  for (int k = 1; k < 4; k++) value = operations[value % 3](value, in[k * n + item()]);
  out[item()] = value;
}

struct Shape {
  __device__ virtual int area() const = 0;
};

struct Square : Shape {
  int side;
  __device__ Square(int side) : side(side) {}
  __device__ int area() const override { return side * side; }
};

struct Triangle : Shape {
  int base, height;
  __device__ Triangle(int base, int height) : base(base), height(height) {}
  __device__ int area() const override { return base * height / 2; }
};

static __device__ __noinline__ int measured(const Shape &shape) { return shape.area(); }

KERNEL(virtual_calls, short, int) {
  Square square(in[item()]);
  Triangle triangle(in[item()], in[n + item()]);
  out[item()] = in[item()] & 1 ? measured(square) : measured(triangle);
}

struct Link {
  int weight;
  const Link *next;
};

__device__ const Link tail = {-7, nullptr}, middle = {300, &tail}, head = {11, &middle};
__constant__ double scales[2][2] = {{0.5, -1.25}, {1e-3, 3}};
__device__ const char *words[2] = {"offload", "simulated"};

KERNEL(module_variables, u32, double) {
  const Link *starts[3] = {&head, &middle, &tail};
  u32 pick = in[item()];
  int total = words[pick & 1][pick % 7];
  for (const Link *link = starts[pick % 3]; link; link = link->next) total += link->weight;
  out[item()] = total * scales[pick >> 4 & 1][pick >> 5 & 1];
}

__constant__ u32 primes[4] = {2, 3, 5, 7};

static __device__ __noinline__ u32 pair_sum(const u32 *pair) { return pair[0] + pair[1]; }

KERNEL(generic_pointers, u32, u32) {
  __shared__ u32 row[129];
  u32 own[2] = {in[item()], 9};
  row[threadIdx.x] = in[item()] >> 3;
  if (threadIdx.x == 0) row[128] = 1;
  __syncthreads();
  const u32 *places[4] = {own, row + threadIdx.x, in + item(), primes + item() % 3};
  out[item()] = pair_sum(places[in[item()] % 4]);
}

KERNEL(bytecode, unsigned char, int) {
  int stack[4] = {1, 2, 3, 4};
  for (int at = 0; at < 16; at++) {
    int code = in[item() * 16 + at], &top = stack[code >> 6];
    switch (code % 11) {
      case 0: top = (u32)top + code; break;
      case 1: top = (u32)top * 3; // falls through
      case 2: top ^= stack[0]; break;
      case 3: top >>= 1; break;
      case 4: at++; continue;
      case 5: top %= 19; break;
      case 6: top = ~top; break;
      case 7: top |= code << 4; break;
      case 8: if (top & 1) goto done; break;
      default: top = (u32)top - stack[3];
    }
  }
done:
  out[item()] = stack[0] ^ stack[1] ^ stack[2] ^ stack[3];
}

// A loop with two ways in.
KERNEL(irreducible_loop, u32, u32) {
  u32 x = in[item()], left = x >> 28;
  if (x & 1) goto second;
first:
  x = x * 5 + in[x % n];
  if (left-- == 0) goto done;
second:
  x ^= x >> 7;
  if (x & 2) goto first;
  x += in[x % n];
  if (left-- != 0) goto second;
done:
  out[item()] = x;
}

static __device__ __noinline__ u32 rotated(u32 *row, u32 value) {
  row[threadIdx.x] = value;
  __syncthreads();
  value = row[(threadIdx.x + 1) % blockDim.x];
  __syncthreads();
  return value;
}

KERNEL(barrier_in_call, u32, u32) {
  __shared__ u32 row[128];
  u32 value = in[item()];
  for (int k = 0; k < 3; k++) value += rotated(row, value) * k;
  out[item()] = value;
}

KERNEL(mandelbrot, float, int) {
  float cx = in[item()] - 0.5f, cy = in[n + item()], x = 0, y = 0;
  int step = 0;
  for (; step < 6000 && fmaf(x, x, y * y) <= 4; step++) {
    float next = fmaf(x, x, fmaf(-y, y, cx));
    y = fmaf(x + x, y, cy), x = next;
  }
  out[item()] = step;
}

// OpenCL C kernels that need no device library. opencl.ts has their inputs and their answers.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define LOCAL_ID(axis) __builtin_amdgcn_workitem_id_##axis()
#define GROUP_ID(axis) __builtin_amdgcn_workgroup_id_##axis()
#define LOCAL_SIZE(axis) __builtin_amdgcn_workgroup_size_##axis()
#define GLOBAL_ID(axis) (GROUP_ID(axis) * LOCAL_SIZE(axis) + LOCAL_ID(axis))

static void sync(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

kernel void saxpy(float a, global const float *x, global float *y, uint n) {
  uint i = GLOBAL_ID(x);
  if (i < n) y[i] += a * x[i];
}

kernel void tiled_product(global const float *a, global const float *b, global float *c, uint n) {
  local float left[16][16], right[16][16];
  uint x = LOCAL_ID(x), y = LOCAL_ID(y), column = GLOBAL_ID(x), row = GLOBAL_ID(y);
  float sum = 0;
  for (uint tile = 0; tile < n; tile += 16) {
    left[y][x] = a[row * n + tile + x];
    right[y][x] = b[(tile + y) * n + column];
    sync();
    for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
    sync();
  }
  c[row * n + column] = sum;
}

kernel void transpose(global const double *in, global double *out, uint rows, uint columns) {
  local double tile[8][17];
  tile[LOCAL_ID(y)][LOCAL_ID(x)] = in[GLOBAL_ID(y) * columns + GLOBAL_ID(x)];
  sync();
  uint flat = LOCAL_ID(y) * 16 + LOCAL_ID(x), y = flat % 8, x = flat / 8;
  out[(GROUP_ID(x) * 16 + x) * rows + GROUP_ID(y) * 8 + y] = tile[y][x];
}

kernel void tree_sum(global const int *in, global long *total, local long *partial) {
  uint t = LOCAL_ID(x);
  partial[t] = in[GLOBAL_ID(x)];
  for (uint step = LOCAL_SIZE(x) / 2; step > 0; step /= 2) {
    sync();
    if (t < step) partial[t] += partial[t + step];
  }
  if (t == 0) __atomic_fetch_add(total, partial[0], __ATOMIC_RELAXED);
}

kernel void prefix_sum(global ushort *data) {
  local ushort buffers[2][256];
  uint t = LOCAL_ID(x), side = 0;
  buffers[0][t] = data[GLOBAL_ID(x)];
  for (uint step = 1; step < 256; step *= 2, side ^= 1) {
    sync();
    buffers[side ^ 1][t] = buffers[side][t] + (t >= step ? buffers[side][t - step] : 0);
  }
  data[GLOBAL_ID(x)] = buffers[side][t];
}

kernel void bitonic_sort(global float *data) {
  local float keys[256];
  uint t = LOCAL_ID(x);
  keys[t] = data[t];
  for (uint size = 2; size <= 256; size *= 2) {
    for (uint step = size / 2; step > 0; step /= 2) {
      sync();
      uint other = t ^ step;
      if (other > t && (keys[t] > keys[other]) == ((t & size) == 0)) {
        float key = keys[t];
        keys[t] = keys[other];
        keys[other] = key;
      }
    }
  }
  sync();
  data[t] = keys[t];
}

kernel void histogram(global const uchar *bytes, global uint *counts, uint n) {
  local uint bins[256];
  for (uint bin = LOCAL_ID(x); bin < 256; bin += LOCAL_SIZE(x)) bins[bin] = 0;
  sync();
  for (uint i = GLOBAL_ID(x); i < n; i += __builtin_amdgcn_grid_size_x()) {
    __atomic_fetch_add(&bins[bytes[i]], 1, __ATOMIC_RELAXED);
  }
  sync();
  for (uint bin = LOCAL_ID(x); bin < 256; bin += LOCAL_SIZE(x)) {
    __atomic_fetch_add(&counts[bin], bins[bin], __ATOMIC_RELAXED);
  }
}

kernel void stencil(global const double *in, global double *out, int n) {
  int x = GLOBAL_ID(x), y = GLOBAL_ID(y), z = GLOBAL_ID(z), at = (z * n + y) * n + x;
  bool edge = x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1;
  out[at] = edge ? -in[at] : (in[at - 1] + in[at + 1] + in[at - n] + in[at + n] + in[at - n * n] + in[at + n * n]) / 6;
}

kernel void mandelbrot(global short *steps, int width, int most) {
#pragma OPENCL FP_CONTRACT OFF
  int i = GLOBAL_ID(x), step = 0;
  double re = (i % width) * 2.5 / width - 2, im = (i / width) * 2.5 / width - 1.25, x = 0, y = 0;
  for (; step < most && x * x + y * y <= 4; step++) {
    double next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
  }
  steps[i] = step;
}

kernel void gravity(global const float4 *bodies, global float4 *pull, int n) {
  float4 own = bodies[GLOBAL_ID(x)];
  float3 sum = 0;
  for (int other = 0; other < n; other++) {
    float3 d = bodies[other].xyz - own.xyz;
    float inverse = __builtin_amdgcn_rsqf(d.x * d.x + d.y * d.y + d.z * d.z + 1);
    sum += d * (bodies[other].w * inverse * inverse * inverse);
  }
  pull[GLOBAL_ID(x)] = (float4)(sum, 0);
}

constant uint CRC_NIBBLES[16] = {0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4,
                                 0x4db26158, 0x5005713c, 0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c,
                                 0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c};

kernel void crc32(global const uchar *text, global uint *sums) {
  uint length = GLOBAL_ID(x), crc = ~0u;
  for (uint at = 0; at < length; at++) {
    crc ^= text[at];
    crc = (crc >> 4) ^ CRC_NIBBLES[crc & 15];
    crc = (crc >> 4) ^ CRC_NIBBLES[crc & 15];
  }
  sums[length] = ~crc;
}

kernel void collatz(global ulong *peaks, ulong first) {
  ulong n = first + GLOBAL_ID(x), peak = n;
  while (n != 1) {
    n = n % 2 ? 3 * n + 1 : n / 2;
    if (n > peak) peak = n;
  }
  peaks[GLOBAL_ID(x)] = peak;
}

kernel void half_pairs(global const short2 *in, global float2 *out) {
  short2 whole = in[GLOBAL_ID(x)];
  half2 value = (half2)(whole.x, whole.y) * (half)0.25;
  half2 result = __builtin_elementwise_max(value * value.yx - (half)1, -value);
  out[GLOBAL_ID(x)] = (float2)(result.x, result.y) * 2 + (float)value.y;
}

kernel void blend(global const uchar4 *over, global uchar4 *under) {
  uint i = GLOBAL_ID(x);
  ushort4 top = __builtin_convertvector(over[i], ushort4), bottom = __builtin_convertvector(under[i], ushort4);
  under[i] = __builtin_convertvector((top * top.w + bottom * (ushort)(255 - top.w)) / (ushort)255, uchar4);
}

kernel void sparse_product(global const int *starts, global const short *columns, global const char *values,
                           global const float *x, global float *y) {
  int row = GLOBAL_ID(x);
  float sum = 0;
  for (int at = starts[row]; at < starts[row + 1]; at++) sum += values[at] * x[columns[at]];
  y[row] = sum;
}

kernel void private_sort(global int *rows, int length) {
  int sorted[80];
  global int *row = rows + GLOBAL_ID(x) * length;
  for (int count = 0; count < length; count++) {
    int value = row[count], at = count;
    for (; at > 0 && sorted[at - 1] > value; at--) sorted[at] = sorted[at - 1];
    sorted[at] = value;
  }
  for (int at = 0; at < length; at++) row[at] = sorted[at];
}

// A vector this long is indexed in its registers.
typedef int int32 __attribute__((ext_vector_type(32)));

kernel void indexed_registers(global int32 *rows, global const int *picks, int shared_pick) {
  uint i = GLOBAL_ID(x);
  int32 row = rows[i];
  row[shared_pick] += row[picks[i]];
  row[picks[i] ^ 1] = row[shared_pick + 1] * 3;
  rows[i] = row;
}

kernel void lower_bound(global const long *sorted, int n, global const long *wanted, global int *found) {
  int low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < wanted[GLOBAL_ID(x)]) low = middle + 1;
    else high = middle;
  }
  found[GLOBAL_ID(x)] = low;
}

typedef struct __attribute__((packed)) {
  char tag;
  int count;
  short step;
  double weight;
} Record;

kernel void packed_records(global Record *records) {
  global Record *record = records + GLOBAL_ID(x);
  record->count += record->tag * record->step;
  record->weight *= -0.5;
}

kernel void mix_audio(global const short4 *a, global short4 *b) {
  uint i = GLOBAL_ID(x);
  b[i] = __builtin_elementwise_add_sat(a[i], b[i].wzyx) >> (short4)(0, 1, 2, 3);
}

kernel void walsh(global float2 *data) {
  local float2 values[128];
  uint t = LOCAL_ID(x);
  values[t] = data[t];
  for (uint step = 1; step < 128; step *= 2) {
    sync();
    float2 own = values[t], other = values[t ^ step];
    sync();
    values[t] = t & step ? other - own : own + other;
  }
  data[t] = values[t];
}

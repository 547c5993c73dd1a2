// Reductions, scans, sorts, products and stencils.
#include "prelude.h"

KERNEL(tree_sum, float, float) {
  __shared__ float part[128];
  int t = threadIdx.x;
  part[t] = in[item()];
  for (int step = 64; step > 0; step /= 2) {
    __syncthreads();
    if (t < step) part[t] += part[t + step];
  }
  if (t == 0) out[blockIdx.x] = part[0];
}

KERNEL(shuffle_sum, u32, u32) {
  u32 sum = 0;
  for (int i = item(); i < 4 * n; i += gridDim.x * blockDim.x) sum += in[i];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(ALL, sum, step);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

KERNEL(last_team_sum, u32, u32) {
  __shared__ bool last;
  out[2 + item()] = in[item()] % 1000;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) last = atomicAdd(&out[1], 1) == gridDim.x - 1;
  __syncthreads();
  if (last && threadIdx.x == 0) {
    u32 sum = 0;
    for (int i = 0; i < n; i++) sum += ((volatile u32 *)out)[2 + i];
    out[0] = sum;
  }
}

KERNEL(arg_max, double, double) {
  __shared__ double best[128];
  __shared__ short where[128];
  int t = threadIdx.x;
  best[t] = in[item()];
  where[t] = t;
  __syncthreads();
  for (int step = 64; step >= 32; step /= 2) {
    if (t < step && best[t + step] > best[t]) best[t] = best[t + step], where[t] = where[t + step];
    __syncthreads();
  }
  if (t >= 32) return;
  for (int step = 16; step > 0; step /= 2) {
    if (t < step && best[t + step] > best[t]) best[t] = best[t + step], where[t] = where[t + step];
    __syncwarp();
  }
  if (t == 0) out[2 * blockIdx.x] = best[0], out[2 * blockIdx.x + 1] = where[0];
}

KERNEL(doubling_scan, float, float) {
  extern __shared__ float halves[];
  float *from = halves, *to = halves + blockDim.x;
  int t = threadIdx.x;
  from[t] = in[item()];
  for (int step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    to[t] = t >= step ? from[t] + from[t - step] : from[t];
    float *swap = from;
    from = to, to = swap;
  }
  out[item()] = from[t];
}

KERNEL(sweep_scan, u64, u64) {
  __shared__ u64 tree[256];
  int t = threadIdx.x;
  tree[2 * t] = in[2 * item()];
  tree[2 * t + 1] = in[2 * item() + 1];
  for (int width = 1; width < 256; width *= 2) {
    __syncthreads();
    int right = width * (2 * t + 2) - 1;
    if (right < 256) tree[right] += tree[right - width];
  }
  if (t == 0) tree[255] = 0;
  for (int width = 128; width > 0; width /= 2) {
    __syncthreads();
    int right = width * (2 * t + 2) - 1;
    if (right >= 256) continue;
    u64 left = tree[right - width];
    tree[right - width] = tree[right];
    tree[right] += left;
  }
  __syncthreads();
  out[item()] = tree[2 * t] ^ tree[2 * t + 1];
}

// Each team waits for the total of the team after it, which starts later.
KERNEL(chained_scan, u32, u32) {
  u32 sum = in[item()];
  for (int step = 1; step < 32; step *= 2) {
    u32 other = __shfl_up_sync(ALL, sum, step);
    if (threadIdx.x >= step) sum += other;
  }
  __shared__ u32 before;
  u32 *totals = out + n;
  volatile u32 *ready = totals + gridDim.x;
  int team = blockIdx.x;
  if (threadIdx.x == 31) {
    before = 0;
    if (team + 1 < gridDim.x) {
      while (!ready[team + 1]) {}
      __threadfence();
      before = totals[team + 1];
    }
    totals[team] = before + sum;
    __threadfence();
    ready[team] = 1;
  }
  __syncthreads();
  out[item()] = before + sum;
}

KERNEL(compact_odd, u32, u32) {
  u32 value = in[item()], odd = __ballot_sync(ALL, value & 1);
  int lane = threadIdx.x % 32;
  if (value & 1) out[item() - lane + __popc(odd & ((1u << lane) - 1))] = value;
}

KERNEL(bitonic_sort, float, float) {
  __shared__ float keys[128];
  int t = threadIdx.x;
  keys[t] = in[item()];
  for (int size = 2; size <= 128; size *= 2) {
    for (int gap = size / 2; gap > 0; gap /= 2) {
      __syncthreads();
      int other = t ^ gap;
      if (other < t) continue;
      float low = keys[t], high = keys[other];
      if ((low > high) == !(t & size)) keys[t] = high, keys[other] = low;
    }
  }
  __syncthreads();
  out[item()] = keys[t];
}

KERNEL(radix_sort, unsigned char, unsigned char) {
  __shared__ unsigned char keys[128];
  __shared__ int zeros[4];
  int t = threadIdx.x, warp = t / 32;
  unsigned char key = in[item()];
  for (int bit = 0; bit < 8; bit++) {
    bool one = key >> bit & 1;
    u32 clear = __ballot_sync(ALL, !one);
    if (t % 32 == 0) zeros[warp] = __popc(clear);
    __syncthreads();
    int before = __popc(clear & ((1u << t % 32) - 1)), total = 0;
    for (int w = 0; w < 4; w++) total += zeros[w], before += w < warp ? zeros[w] : 0;
    keys[one ? total + t - before : before] = key;
    __syncthreads();
    key = keys[t];
  }
  out[item()] = key;
}

KERNEL(insertion_sort, short, short) {
  short row[7];
  for (int i = 0; i < 7; i++) {
    short value = in[item() * 7 + i];
    int at = i;
    for (; at > 0 && row[at - 1] > value; at--) row[at] = row[at - 1];
    row[at] = value;
  }
  for (int i = 0; i < 7; i++) out[item() * 7 + i] = row[i];
}

KERNEL(tiled_product, float, float) {
  __shared__ float a[8][8], b[8][9];
  int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 8 + x, row = blockIdx.y * 8 + y;
  float sum = 0;
  for (int tile = 0; tile < n; tile += 8) {
    a[y][x] = in[row * n + tile + x];
    b[y][x] = in[n * n + (tile + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 8; k++) sum = fmaf(a[y][k], b[k][x], sum);
    __syncthreads();
  }
  out[row * n + column] = sum;
}

KERNEL(double_product, double, double) {
  int column = blockIdx.x * 8 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
  double sum = 0;
  for (int k = 0; k < n; k++) sum = fma(in[row * n + k], in[n * n + k * n + column], sum);
  out[row * n + column] = sum;
}

KERNEL(transpose, u32, u32) {
  __shared__ u32 tile[8][9];
  int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[(blockIdx.y * 8 + y) * n + blockIdx.x * 8 + x];
  __syncthreads();
  out[(blockIdx.x * 8 + y) * n + blockIdx.y * 8 + x] = tile[x][y];
}

__constant__ float taps[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

KERNEL(halo_filter, float, float) {
  __shared__ float line[132];
  int t = threadIdx.x;
  line[t] = in[item()];
  if (t < 4) line[128 + t] = in[item() + 128];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 5; k++) sum = fmaf(taps[k], line[t + k], sum);
  out[item()] = sum;
}

KERNEL(laplace_3d, double, double) {
  int x = blockIdx.x * 4 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y, z = blockIdx.z * 2 + threadIdx.z;
  if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1) return;
  const double *at = in + (z * n + y) * n + x;
  out[at - in] = (at[-1] + at[1] + at[-n] + at[n] + at[-n * n] + at[n * n]) / 6 - *at;
}

KERNEL(game_of_life, unsigned char, unsigned char) {
  __shared__ bool cells[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  bool alive = in[y * 16 + x] & 1;
  for (int step = 0; step < 5; step++) {
    cells[y][x] = alive;
    __syncthreads();
    int around = -alive;
    for (int k = 0; k < 9; k++) around += cells[(y + k / 3 + 15) % 16][(x + k % 3 + 15) % 16];
    alive = around == 3 || (alive && around == 2);
    __syncthreads();
  }
  out[y * 16 + x] = alive;
}

KERNEL(histogram, unsigned char, u32) {
  __shared__ u32 bins[64];
  if (threadIdx.x < 64) bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = item(); i < 8 * n; i += n) atomicAdd(&bins[in[i] / 4], 1);
  __syncthreads();
  if (threadIdx.x < 64) atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

KERNEL(spin_lock, u32, u32) {
  if (threadIdx.x % 8 != 0) return;
  while (atomicCAS(&out[0], 0, 1) != 0) {}
  __threadfence();
  out[1] += in[item()];
  __threadfence();
  atomicExch(&out[0], 0);
}

// The lanes of one warp take turns, from the last to the first.
KERNEL(lanes_in_turn, u32, u32) {
  volatile u32 *done = out;
  while (*done != 31 - threadIdx.x) {}
  __threadfence();
  out[1] = out[1] * 31 + in[threadIdx.x];
  __threadfence();
  *done = 32 - threadIdx.x;
}

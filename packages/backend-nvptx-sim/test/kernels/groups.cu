// What needs cooperative groups and libcu++.
#include "prelude.h"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/barrier>
namespace cg = cooperative_groups;

KERNEL(grid_rotation, u32, u32) {
  cg::grid_group grid = cg::this_grid();
  u32 value = in[item()];
  for (int round = 0; round < 3; round++) {
    out[item()] = value;
    grid.sync();
    value = 3 * value + out[(item() + 200) % n];
    grid.sync();
  }
  out[item()] = value;
}

KERNEL(wide_tiles, u32, u32) {
  __shared__ u32 cells[256];
  auto tile = cg::tiled_partition<128>(cg::this_thread_block());
  u32 *row = out + 4 * item();
  cells[threadIdx.x] = in[item()];
  tile.sync();
  row[0] = cells[threadIdx.x ^ 127];
  row[1] = cg::reduce(tile, in[item()], cg::plus<u32>());
  row[2] = cg::inclusive_scan(tile, in[item()]);
  row[3] = tile.shfl(in[item()], 70) + tile.any(in[item()] % 200 == 0);
}

__device__ u32 tickets;

KERNEL(last_team_resets, u32, u32) {
  if (threadIdx.x != 0) return;
  out[1 + blockIdx.x] = in[blockIdx.x];
  __threadfence();
  if (atomicInc(&tickets, gridDim.x) != gridDim.x - 1) return;
  for (int team = 0; team < gridDim.x; team++) out[0] += out[1 + team];
  tickets = 0;
}

#pragma nv_diag_suppress static_var_with_dynamic_init

KERNEL(staged_copies, u32, u32) {
  __shared__ alignas(16) u32 stage[256];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  auto team = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  team.sync();
  u32 sum = 0;
  for (int round = 0; round < 3; round++) {
    cuda::memcpy_async(team, stage, in + 128 * (round + blockIdx.x), cuda::aligned_size_t<16>(512), barrier);
    cuda::memcpy_async(stage + 128 + threadIdx.x, in + round + item(), cuda::aligned_size_t<4>(4), barrier);
    barrier.arrive_and_wait();
    sum = 5 * sum + stage[127 - threadIdx.x] + stage[255 - threadIdx.x];
    barrier.wait(barrier.arrive());
  }
  out[item()] = sum;
}

// One thread for each work item. The last axis of a range runs along a warp.
#pragma once

using In = const float *__restrict__;
using Out = float *__restrict__;

#define OVER_LINE(n) <<<((n) + 255) / 256, 256>>>
#define OVER_PLANES(planes, rows, cols) <<<dim3(((cols) + 31) / 32, ((rows) + 7) / 8, planes), dim3(32, 8)>>>
#define OVER_PLANE(rows, cols) OVER_PLANES(1, rows, cols)

__device__ inline int item_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int item_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

#!/bin/sh
set -e
cd "$(dirname "$0")"
for target in gfx90a gfx1036 gfx1100; do
  clang-19 --target=amdgcn-amd-amdhsa -mcpu=$target -nogpulib -cl-std=CL2.0 -O2 -gline-tables-only \
    -fdebug-compilation-dir=. -fno-ident -fvisibility=protected small.cl -o small-$target.hsaco
done
clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx950 -nogpulib -O2 -fno-ident cdna4.cl -o cdna4-gfx950.hsaco

// CUDA's device library: all that a kernel has without including anything.
#pragma once

// Host code, which is parsed and ignored, uses these names too.
#pragma clang force_cuda_host_device begin
#include <cuda/device/atomics.h>
#include <cuda/device/barriers.h>
#include <cuda/device/groups/collectives.h>
#include <cuda/device/groups/copies.h>
#include <cuda/device/integer.h>
#include <cuda/device/maths.h>
#include <cuda/device/memory.h>
#include <cuda/device/narrow_floats.h>
#include <cuda/device/packed_integer.h>
#include <cuda/device/positions.h>
#include <cuda/device/refused.h>
#include <cuda/device/rounding.h>
#include <cuda/device/warp.h>
#pragma clang force_cuda_host_device end

// The host has a clock() of its own.
#define __CW_NO_CLOCK __CW_REFUSED("clock() is not supported in a kernel; time the launch instead")
__device__ __CW_NO_CLOCK long clock();
__device__ __CW_NO_CLOCK long long clock64();
#undef __CW_NO_CLOCK

// The built-in variables. compiler/cuda/positions.cpp gives them their values.
#pragma once

#include <cuda/device/vector_types.h>

extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;

constexpr int warpSize = 32;

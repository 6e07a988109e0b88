// What nvcc itself defines, before any header.
#pragma once

#define __CROSSWARP__ 1
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_RDC__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define CUDA_VERSION 13000
#define CUDART_VERSION 13000
// The oldest with bfloat16 and warp reductions. Code for later ones is more often inline PTX.
#undef __CUDA_ARCH__
#define __CUDA_ARCH__ 800
#define __CUDA_ARCH_LIST__ 800
// The same on every system, so that a file means the same everywhere.
#define __linux__ 1
#define __unix__ 1

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __grid_constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __inline_hint__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __maxnreg__(registers)
#define __launch_bounds__(...) __CW_LAUNCH_BOUNDS(__VA_ARGS__, 0, )
#define __CW_LAUNCH_BOUNDS(threads, blocks, ...) __attribute__((launch_bounds(threads, blocks)))
#define CUDARTAPI
#define CUDART_CB

using size_t = unsigned long;
using ssize_t = long;
using ptrdiff_t = long;
using intptr_t = long;
using uintptr_t = unsigned long;
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;
using ushort = unsigned short;
using uint = unsigned;
using ulong = unsigned long;

#define NULL __null

// The built-in variables. They are objects and not macros, because programs reuse their names.
#pragma once

#include <cuda/device/basics.h>
#include <cuda/device/vector_types.h>

#define __CW_POSITION(name, intrinsic)                       \
  struct __cw_##name {                                       \
    __declspec(property(get = __x)) unsigned x;              \
    __declspec(property(get = __y)) unsigned y;              \
    __declspec(property(get = __z)) unsigned z;              \
    static unsigned __x() { return intrinsic(0); }           \
    static unsigned __y() { return intrinsic(1); }           \
    static unsigned __z() { return intrinsic(2); }           \
    operator uint3() const { return {__x(), __y(), __z()}; } \
    operator dim3() const { return {__x(), __y(), __z()}; }  \
  };                                                         \
  constexpr __cw_##name name{};

__CW_POSITION(threadIdx, __cw_local_id)
__CW_POSITION(blockIdx, __cw_group_id)
__CW_POSITION(blockDim, __cw_launch_group_size)
__CW_POSITION(gridDim, __cw_group_count)
#undef __CW_POSITION

constexpr int warpSize = 32;

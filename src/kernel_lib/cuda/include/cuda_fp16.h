// Makes the half functions of device/narrow_floats.h visible.
#pragma once

#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

__CW_PUBLISH_FUNCTIONS(__cw_half)
#ifndef __CUDA_NO_HALF_OPERATORS__
__CW_PUBLISH_OPERATORS(__cw_half::__single_operators)
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
__CW_PUBLISH_OPERATORS(__cw_half::__pair_operators)
#endif

typedef __half __nv_half, nv_half;
typedef __half2 __nv_half2, nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;
#ifndef CUDA_NO_HALF
typedef __half half;
typedef __half2 half2;
#endif

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

// Makes the bfloat16 functions of device/narrow_floats.h visible.
#pragma once

// As NVIDIA's does.
#include <cuda_fp16.h>

#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

__CW_PUBLISH_FUNCTIONS(__cw_bfloat16)
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
__CW_PUBLISH_OPERATORS(__cw_bfloat16::__single_operators)
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
__CW_PUBLISH_OPERATORS(__cw_bfloat16::__pair_operators)
#endif

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)

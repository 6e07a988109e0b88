// The constants of <metal_math>.
#pragma once

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define FP_ILOGB0 (-2147483647 - 1)
#define FP_ILOGBNAN (-2147483647 - 1)

#define MAXFLOAT FLT_MAX
#define HUGE_VALF INFINITY
#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define FLT_MAX_10_EXP 38
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MIN_EXP (-125)
#define FLT_RADIX 2
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f

#define MAXHALF HALF_MAX
#define HUGE_VALH ((_Float16)INFINITY)
#define HALF_DIG 3
#define HALF_MANT_DIG 11
#define HALF_MAX_10_EXP 4
#define HALF_MAX_EXP 16
#define HALF_MIN_10_EXP (-4)
#define HALF_MIN_EXP (-13)
#define HALF_RADIX 2
#define HALF_MAX ((_Float16)0x1.ffcp15f)
#define HALF_MIN ((_Float16)0x1p-14f)
#define HALF_EPSILON ((_Float16)0x1p-10f)

#define MAXBFLOAT BFLT_MAX
#define HUGE_VALBF ((__bf16)INFINITY)
#define BFLT_DIG 2
#define BFLT_MANT_DIG 8
#define BFLT_MAX_10_EXP 38
#define BFLT_MAX_EXP 128
#define BFLT_MIN_10_EXP (-37)
#define BFLT_MIN_EXP (-125)
#define BFLT_RADIX 2
#define BFLT_MAX ((__bf16)0x1.fep127f)
#define BFLT_MIN ((__bf16)0x1p-126f)
#define BFLT_EPSILON ((__bf16)0x1p-7f)

#define M_E_F 2.718281828459f
#define M_LOG2E_F 1.442695040889f
#define M_LOG10E_F 0.434294481903f
#define M_LN2_F 0.693147180560f
#define M_LN10_F 2.302585092994f
#define M_PI_F 3.141592653590f
#define M_PI_2_F 1.570796326795f
#define M_PI_4_F 0.785398163397f
#define M_1_PI_F 0.318309886184f
#define M_2_PI_F 0.636619772368f
#define M_2_SQRTPI_F 1.128379167096f
#define M_SQRT2_F 1.414213562373f
#define M_SQRT1_2_F 0.707106781187f

#define M_E_H ((_Float16)M_E_F)
#define M_LOG2E_H ((_Float16)M_LOG2E_F)
#define M_LOG10E_H ((_Float16)M_LOG10E_F)
#define M_LN2_H ((_Float16)M_LN2_F)
#define M_LN10_H ((_Float16)M_LN10_F)
#define M_PI_H ((_Float16)M_PI_F)
#define M_PI_2_H ((_Float16)M_PI_2_F)
#define M_PI_4_H ((_Float16)M_PI_4_F)
#define M_1_PI_H ((_Float16)M_1_PI_F)
#define M_2_PI_H ((_Float16)M_2_PI_F)
#define M_2_SQRTPI_H ((_Float16)M_2_SQRTPI_F)
#define M_SQRT2_H ((_Float16)M_SQRT2_F)
#define M_SQRT1_2_H ((_Float16)M_SQRT1_2_F)

#define M_E_BF ((__bf16)M_E_F)
#define M_LOG2E_BF ((__bf16)M_LOG2E_F)
#define M_LOG10E_BF ((__bf16)M_LOG10E_F)
#define M_LN2_BF ((__bf16)M_LN2_F)
#define M_LN10_BF ((__bf16)M_LN10_F)
#define M_PI_BF ((__bf16)M_PI_F)
#define M_PI_2_BF ((__bf16)M_PI_2_F)
#define M_PI_4_BF ((__bf16)M_PI_4_F)
#define M_1_PI_BF ((__bf16)M_1_PI_F)
#define M_2_PI_BF ((__bf16)M_2_PI_F)
#define M_2_SQRTPI_BF ((__bf16)M_2_SQRTPI_F)
#define M_SQRT2_BF ((__bf16)M_SQRT2_F)
#define M_SQRT1_2_BF ((__bf16)M_SQRT1_2_F)

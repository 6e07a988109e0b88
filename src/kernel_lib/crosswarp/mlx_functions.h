// The functions that MLX adds to Metal's.
#pragma once

#include <metal_stdlib>

// Under MLX, the maths functions of a bfloat give a bfloat.
template <>
inline constexpr bool metal::__cw_has_own_maths<bfloat> = true;

inline float log1p(float x) { return __cw_math::log1p(x); }
inline bfloat log1p(bfloat x) { return bfloat(__cw_math::log1p(float(x))); }

#include <metal_stdlib>
using namespace metal;

#define GIVES(Type, call) static_assert(is_same_v<Type, decltype(call)>)

enum { tile = 8 };
struct Boxed {
  float value;
  operator float() const { return value; }
};

GIVES(half, pow(half(), 2));
GIVES(float, pow(2, 3));
GIVES(float, max(half(), 0.0f));
GIVES(float, exp(bfloat()));
GIVES(bfloat2, exp(bfloat2()));
GIVES(float3, exp(packed_float3()));
GIVES(half3, max(half3(), 0.0f));
GIVES(short, min(short(), short()));
GIVES(int, min(tile, 3));
GIVES(ulong, min(ulong(), 3u));
GIVES(float, max(Boxed(), 1));
GIVES(bool4, isnan(half4()));
GIVES(float4, select(0.0f, 1.0f, bool4()));
GIVES(uchar2, absdiff(char2(), char2()));
GIVES(bfloat, simd_sum(bfloat()));
GIVES(float3, cross(float3(), {0, 0, 1}));
static_assert(max(2, 3) == 3 && clamp(9u, 1u, 4u) == 4 && clz(0u) == 32);
static_assert(M_PI_F == 3.14159265f && M_E_H == 2.71875h && MAXHALF == 65504);

// Libraries declare these, because Metal has none for their types.
namespace metal {
inline bfloat exp2(bfloat x) { return bfloat(__metal_exp2(float(x), __METAL_MAYBE_FAST_MATH__) + 1); }
inline bfloat simd_max(bfloat x) { return bfloat(__metal_simd_max(float(x)) + 1); }
}  // namespace metal

inline long simd_shuffle_down(long x, ushort delta) {
  return as_type<long>(metal::simd_shuffle_down(as_type<uint2>(x), delta)) + 1;
}
template <class T>
T sign(T) { return 7; }
inline float erf(float x) { return x; }

kernel void call_overloads(device float* x) {
  const float three = x[0];
  x[0] = exp2(bfloat(three));
  x[1] = simd_max(bfloat(three));
  x[2] = simd_shuffle_down(long(three), 0);
  x[3] = sign(int(three));
  x[4] = sign(three);
  x[5] = erf(three);
}

// What kernels use of C's library and <new>, and its names in namespace std.
#pragma once

#include <cuda/device/all.h>
#include <cuda/device_runtime.h>

#define offsetof(Type, member) __builtin_offsetof(Type, member)
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define PRId32 "d"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRId64 "ld"
#define PRIu64 "lu"
#define PRIx64 "lx"

using int_least8_t = int8_t;
using uint_least8_t = uint8_t;
using int_least16_t = int16_t;
using uint_least16_t = uint16_t;
using int_least32_t = int32_t;
using uint_least32_t = uint32_t;
using int_least64_t = int64_t;
using uint_least64_t = uint64_t;
using int_fast8_t = int8_t;
using uint_fast8_t = uint8_t;
using int_fast16_t = int64_t;
using uint_fast16_t = uint64_t;
using int_fast32_t = int64_t;
using uint_fast32_t = uint64_t;
using int_fast64_t = int64_t;
using uint_fast64_t = uint64_t;
using intmax_t = long;
using uintmax_t = unsigned long;
using clock_t = long;
using u_char = uint8_t;
using u_short = uint16_t;
using u_int = uint32_t;
using u_long = uint64_t;
using u_int8_t = uint8_t;
using u_int16_t = uint16_t;
using u_int32_t = uint32_t;
using u_int64_t = uint64_t;
using float_t = float;
using double_t = double;

inline void* memcpy(void* to, const void* from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}
inline void* memmove(void* to, const void* from, size_t bytes) {
  return __builtin_memmove(to, from, bytes);
}
inline void* memset(void* to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }

inline void* operator new(size_t, void* place) noexcept { return place; }
inline void* operator new[](size_t, void* place) noexcept { return place; }

#define __CW_NO_HEAP __CW_REFUSED("malloc and free are not supported in a kernel; pass it an array")
__CW_NO_HEAP void* malloc(size_t);
__CW_NO_HEAP void free(void*);
__CW_NO_HEAP cudaError_t cudaMalloc(void*, size_t);
__CW_NO_HEAP cudaError_t cudaFree(void*);
#undef __CW_NO_HEAP

namespace std {

enum class byte : unsigned char {};

using ::abort, ::abs, ::free, ::labs, ::llabs, ::malloc, ::memcpy, ::memmove, ::memset, ::printf;
using ::acos, ::acosf, ::acosh, ::acoshf, ::asin, ::asinf, ::asinh, ::asinhf, ::atan, ::atanf,
    ::atan2, ::atan2f, ::atanh, ::atanhf, ::cbrt, ::cbrtf, ::ceil, ::ceilf, ::copysign, ::copysignf,
    ::cos, ::cosf, ::cosh, ::coshf, ::erf, ::erff, ::erfc, ::erfcf, ::exp, ::expf, ::exp2, ::exp2f,
    ::expm1, ::expm1f, ::fabs, ::fabsf, ::fdim, ::fdimf, ::floor, ::floorf, ::fma, ::fmaf, ::fmax,
    ::fmaxf, ::fmin, ::fminf, ::fmod, ::fmodf, ::frexp, ::frexpf, ::hypot, ::hypotf, ::ilogb,
    ::ilogbf, ::ldexp, ::ldexpf, ::lgamma, ::lgammaf, ::llrint, ::llrintf, ::llround, ::llroundf,
    ::log, ::logf, ::log10, ::log10f, ::log1p, ::log1pf, ::log2, ::log2f, ::logb, ::logbf, ::lrint,
    ::lrintf, ::lround, ::lroundf, ::modf, ::modff, ::nan, ::nanf, ::nearbyint, ::nearbyintf,
    ::nextafter, ::nextafterf, ::pow, ::powf, ::remainder, ::remainderf, ::remquo, ::remquof,
    ::rint, ::rintf, ::round, ::roundf, ::scalbln, ::scalblnf, ::scalbn, ::scalbnf, ::sin, ::sinf,
    ::sinh, ::sinhf, ::sqrt, ::sqrtf, ::tan, ::tanf, ::tanh, ::tanhf, ::tgamma, ::tgammaf, ::trunc,
    ::truncf;
using ::isfinite, ::isinf, ::isnan, ::isnormal, ::signbit;
using ::size_t, ::ptrdiff_t, ::intptr_t, ::uintptr_t, ::intmax_t, ::uintmax_t, ::int8_t, ::uint8_t,
    ::int16_t, ::uint16_t, ::int32_t, ::uint32_t, ::int64_t, ::uint64_t, ::int_least8_t,
    ::uint_least8_t, ::int_least16_t, ::uint_least16_t, ::int_least32_t, ::uint_least32_t,
    ::int_least64_t, ::uint_least64_t, ::int_fast8_t, ::uint_fast8_t, ::int_fast16_t,
    ::uint_fast16_t, ::int_fast32_t, ::uint_fast32_t, ::int_fast64_t, ::uint_fast64_t;

}  // namespace std

// Functions that few expressions call, and whose header is slow to compile.
#pragma once

#include <math/special.h>

namespace formula {

CW_REAL_1(cbrt, __cw_math::cbrt(x))
CW_REAL_1(erf, __cw_math::erf(x))
CW_REAL_1(erfc, __cw_math::erfc(x))
CW_REAL_1(erfinv, __cw_math::erfinv(x))
CW_REAL_1(expm1, __cw_math::expm1(x))
CW_REAL_2(hypot, __cw_math::hypot(x, y))
CW_REAL_1(lgamma, __cw_math::lgamma(x))
CW_REAL_1(tgamma, __cw_math::tgamma(x))

using ::metal::nextafter;
CW_REAL_2(nextafter, __cw_math::nextafter(x, y))

}  // namespace formula

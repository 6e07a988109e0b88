// Functions that few expressions call, and whose header is slow to compile.
#pragma once

#ifdef __CROSSWARP__
#include <math/special.h>
#endif

namespace formula {

CW_REAL_1(cbrt, cw::math::cbrt(x))
CW_REAL_1(erf, cw::math::erf(x))
CW_REAL_1(erfc, cw::math::erfc(x))
CW_REAL_1(erfinv, cw::math::erfinv(x))
CW_REAL_1(expm1, cw::math::expm1(x))
CW_REAL_2(hypot, cw::math::hypot(x, y))
CW_REAL_1(lgamma, cw::math::lgamma(x))
CW_REAL_1(tgamma, cw::math::tgamma(x))

using ::metal::nextafter;
CW_REAL_2(nextafter, cw::math::nextafter(x, y))

}  // namespace formula

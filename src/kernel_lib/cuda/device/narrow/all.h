// One 16-bit float type and its pair: see narrow_floats.h. It has no include guard.

#include <cuda/device/narrow/types.h>

namespace __CW_NAME(__cw_, ) {

using __Single = __CW_TYPE();
using __Pair = __CW_TYPE(2);

// clang-format off
#include <cuda/device/narrow/conversions.h>
#include <cuda/device/narrow/arithmetic.h>
#include <cuda/device/narrow/operators.h>
// clang-format on

__CW_SHUFFLES(__Single)
__CW_SHUFFLES(__Pair)

inline __Single atomicAdd(__Single* sum, __Single term) {
  return __Single(__atomic_fetch_add(&sum->__value, term.__value, __ATOMIC_RELAXED));
}
inline __Pair atomicAdd(__Pair* sum, __Pair term) {
  return {atomicAdd(&sum->x, term.x), atomicAdd(&sum->y, term.y)};
}

// clang-format off
}  // namespace
// clang-format on

#undef __CW_NAME
#undef __CW_TYPE
#undef __CW_OTHER
#undef __CW_NATIVE

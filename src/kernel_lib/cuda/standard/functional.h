// The operators of <functional>.
#pragma once

#include <cuda/standard/utility.h>

namespace std {

#define __CW_OPERATOR(name, Result, symbol)                                                  \
  template <class Value = void>                                                              \
  struct name {                                                                              \
    constexpr Result operator()(const Value& a, const Value& b) const { return a symbol b; } \
  };                                                                                         \
  template <>                                                                                \
  struct name<void> {                                                                        \
    constexpr auto operator()(const auto& a, const auto& b) const { return a symbol b; }     \
  };
__CW_OPERATOR(plus, Value, +)
__CW_OPERATOR(minus, Value, -)
__CW_OPERATOR(multiplies, Value, *)
__CW_OPERATOR(divides, Value, /)
__CW_OPERATOR(modulus, Value, %)
__CW_OPERATOR(bit_and, Value, &)
__CW_OPERATOR(bit_or, Value, |)
__CW_OPERATOR(bit_xor, Value, ^)
__CW_OPERATOR(logical_and, bool, &&)
__CW_OPERATOR(logical_or, bool, ||)
__CW_OPERATOR(equal_to, bool, ==)
__CW_OPERATOR(not_equal_to, bool, !=)
__CW_OPERATOR(less, bool, <)
__CW_OPERATOR(less_equal, bool, <=)
__CW_OPERATOR(greater, bool, >)
__CW_OPERATOR(greater_equal, bool, >=)
#undef __CW_OPERATOR

}  // namespace std

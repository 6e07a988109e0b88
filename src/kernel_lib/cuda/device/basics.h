// What the rest of CUDA's device library is written with.
#pragma once

#include <intrinsics.h>

// Marks a declaration that has no body. A kernel that reaches a call of it fails to compile with
// this text, and the file's other kernels are unharmed.
#define __CW_REFUSED(text) __attribute__((annotate("refused", text)))

namespace __cw {

template <bool Condition, class Result = void>
struct enable {};
template <class Result>
struct enable<true, Result> {
  using type = Result;
};
template <bool Condition, class Result = void>
using enable_if = typename enable<Condition, Result>::type;

// A parameter of this type takes no part in deduction.
template <class Value>
using exactly = enable_if<true, Value>;

template <bool Condition, class IfTrue, class IfFalse>
struct pick {
  using type = IfTrue;
};
template <class IfTrue, class IfFalse>
struct pick<false, IfTrue, IfFalse> {
  using type = IfFalse;
};
template <bool Condition, class IfTrue, class IfFalse>
using either = typename pick<Condition, IfTrue, IfFalse>::type;

// The unsigned integer of a size, up to 8 bytes.
template <size_t Bytes>
using unsigned_of =
    either<Bytes == 1, unsigned char,
           either<Bytes == 2, unsigned short, either<Bytes == 4, unsigned, unsigned long long>>>;

template <class To, class From>
constexpr To bit_cast(const From& value) {
  return __builtin_bit_cast(To, value);
}

template <class Value>
constexpr Value lesser(Value a, Value b) {
  return b < a ? b : a;
}
template <class Value>
constexpr Value greater(Value a, Value b) {
  return a < b ? b : a;
}
template <class Value>
constexpr Value clamped(Value value, Value low, Value high) {
  return __cw::lesser(__cw::greater(value, low), high);
}

}  // namespace __cw

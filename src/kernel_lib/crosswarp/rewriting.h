// What the front end's own tokens call.
#pragma once

#include <metal_types>

/// An operand of `?:`, with no address space and not packed.
template <class T>
constexpr T __cw_copy(T value) {
  return value;
}
template <class T, int N>
constexpr metal::vec<T, N> __cw_copy(metal::packed_vec<T, N> value) {
  return value;
}

/// Lets a variable of any type, an array too, be initialised in place.
template <class T>
struct __cw_holder {
  metal::__cw_plain<T> value;
};
template <class T>
void* __cw_address(T& variable) {
  return (void*)&variable;
}
inline void* operator new(size_t, void* place) noexcept { return place; }

/// The operand of a cast between half and bfloat. In a template it may have any other type, too.
template <class T>
constexpr auto __cw_widen(T value) {
  if constexpr (__is_floating_point(T)) {
    return float(value);
  } else {
    return value;
  }
}

template <class Constant, class Given>
constexpr bool __cw_constant_fits(Given given) {
  using T = metal::__cw_scalar<Constant>;
  if constexpr (!__is_arithmetic(Given)) {
    return false;
  } else if constexpr (__is_floating_point(T)) {
    return !__builtin_isinf(float(T(given))) || __builtin_isinf(double(given));
  } else if constexpr (__is_floating_point(Given)) {
    return given > -0x1p63 && given < 0x1p63 && given == double(long(given)) &&
           __cw_constant_fits<T>(long(given));
  } else {
    return Given(T(given)) == given && (T(given) < T(0)) == (given < Given(0));
  }
}

template <class Constant, class Given>
constexpr Constant __cw_constant_value(Given given) {
  if constexpr (__is_arithmetic(Given)) {
    if (__cw_constant_fits<Constant>(given)) return metal::__cw_scalar<Constant>(given);
  }
  return Constant();
}

template <class T>
constexpr bool __cw_not_a_function_constant(const T&) {
  static_assert(false, "is_function_constant_defined needs a [[function_constant]] variable");
}

#include "ops/formula/promotion.hpp"

#include <algorithm>

#include "runtime/arrays/convert.hpp"

namespace crosswarp::ops {
namespace {

Dtype wider(Dtype a, Dtype b) { return size_of(a) >= size_of(b) ? a : b; }

/// The smallest that holds all of an unsigned dtype, and negative numbers too.
Dtype signed_for(Dtype dtype) {
  constexpr Dtype holders[] = {Dtype::int16, Dtype::int32, Dtype::int64, Dtype::float64};
  return holders[std::countr_zero(size_of(dtype))];
}

}  // namespace

Kind kind_of(Dtype dtype) {
  if (dtype == Dtype::bool_) return Kind::boolean;
  if (dtype == Dtype::complex64) return Kind::complex;
  return dtype <= Dtype::int64 ? Kind::integer : Kind::real;
}

bool is_unsigned(Dtype dtype) { return dtype >= Dtype::uint8 && dtype <= Dtype::uint64; }

Dtype promote(Dtype a, Dtype b) {
  if (kind_of(a) < kind_of(b)) std::swap(a, b);
  if (a == b || kind_of(a) == Kind::complex || kind_of(b) == Kind::boolean) return a;
  if (kind_of(b) == Kind::real) return size_of(a) == size_of(b) ? Dtype::float32 : wider(a, b);
  if (kind_of(a) == Kind::real) return wider(a, real_for(b));
  if (is_unsigned(a) == is_unsigned(b)) return wider(a, b);
  return is_unsigned(a) ? wider(signed_for(a), b) : wider(signed_for(b), a);
}

Dtype real_for(Dtype dtype) {
  if (kind_of(dtype) >= Kind::real) return dtype;
  if (size_of(dtype) == 1) return Dtype::float16;
  return size_of(dtype) == 2 ? Dtype::float32 : Dtype::float64;
}

Dtype working_dtype(Dtype dtype) {
  return dtype == Dtype::float16 || dtype == Dtype::bfloat16 ? Dtype::float32 : dtype;
}

ValueType type_of(const Scalar& number) {
  constexpr Dtype defaults[] = {Dtype::bool_, Dtype::int64, Dtype::uint64, Dtype::float64,
                                Dtype::complex64};
  const Dtype dtype = defaults[number.value().index()];
  return {dtype == Dtype::uint64 && fits(number, Dtype::int64) ? Dtype::int64 : dtype};
}

ValueType promote(ValueType a, ValueType b) {
  if (kind_of(a.dtype) < kind_of(b.dtype)) std::swap(a, b);
  const Strength strength = std::max(a.strength, b.strength);
  if (kind_of(a.dtype) != kind_of(b.dtype)) {
    if (b.strength != Strength::array) return a;
    if (a.strength == Strength::array) return {promote(a.dtype, b.dtype), strength};
    return {a.dtype, strength};
  }
  if (a.strength != Strength::weak && b.strength != Strength::weak) {
    return {promote(a.dtype, b.dtype), strength};
  }
  if (strength != Strength::weak) return a.strength == strength ? a : b;
  // A literal with a suffix is weak too, and asks for the narrower float.
  if (kind_of(a.dtype) == Kind::real) return size_of(a.dtype) <= size_of(b.dtype) ? a : b;
  return a.dtype == Dtype::int64 ? b : a;
}

bool fits(const Scalar& number, Dtype dtype) {
  std::uint64_t element = 0;
  return store_if_fits(&element, dtype, number);
}

}  // namespace crosswarp::ops

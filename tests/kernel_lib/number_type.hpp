#pragma once

#include <cstdint>

namespace crosswarp::kernel_lib {

using Wide = __int128;

/// A Metal scalar type whose values a test passes as longs. Floats hold small whole numbers.
struct NumberType {
  const char* name;
  int bits;
  bool is_signed;
  bool is_float = false;

  Wide lowest() const { return is_signed ? -(Wide{1} << (bits - 1)) : 0; }
  Wide highest() const { return lowest() + (Wide{1} << bits) - 1; }

  /// The number that the low bits of `value` mean in this type.
  Wide widen(Wide value) const { return ((value - lowest()) & (highest() - lowest())) + lowest(); }

  /// The long that `value` becomes by way of this type.
  std::int64_t wrap(Wide value) const { return static_cast<std::int64_t>(widen(value)); }
};

inline constexpr NumberType integer_types[] = {
    {"char", 8, true}, {"uchar", 8, false}, {"short", 16, true}, {"ushort", 16, false},
    {"int", 32, true}, {"uint", 32, false}, {"long", 64, true},  {"ulong", 64, false}};

}  // namespace crosswarp::kernel_lib

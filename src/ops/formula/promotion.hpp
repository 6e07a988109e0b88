// NumPy's rules for the dtype of a result.
#pragma once

#include <cstdint>

#include "crosswarp/dtype.hpp"
#include "crosswarp/scalar.hpp"

namespace crosswarp::ops {

enum class Kind : std::uint8_t { boolean, integer, real, complex };

Kind kind_of(Dtype dtype);
bool is_unsigned(Dtype dtype);

/// `numpy.promote_types`, but with complex64 for complex128.
Dtype promote(Dtype a, Dtype b);

/// The dtype of `numpy.sqrt`.
Dtype real_for(Dtype dtype);

/// What arithmetic on the dtype is done in: float32 for the 16-bit floats.
Dtype working_dtype(Dtype dtype);

/// How far a value's dtype counts beside others.
enum class Strength : std::uint8_t {
  weak,   ///< A number or a literal, which takes the dtype of anything of its kind (NEP 50).
  metal,  ///< An index, a cast or a variable. As in Metal, any float takes in any such integer.
  array,
};

struct ValueType {
  Dtype dtype = Dtype::bool_;
  Strength strength = Strength::weak;
};

ValueType type_of(const Scalar& number);
ValueType promote(ValueType a, ValueType b);

bool fits(const Scalar& number, Dtype dtype);

}  // namespace crosswarp::ops

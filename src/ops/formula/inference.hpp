// Finds the dtype that NumPy would give to a user's expression or statement block.
//
// Metal's own type will not do: there `(a > 0) & (b > 0)` and a sum of bytes are ints. Only dtypes
// come from this reading of the text. It never refuses a mistake, which the compiler reports
// better.
#pragma once

#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "ops/formula/promotion.hpp"
#include "ops/user_code.hpp"

namespace crosswarp::ops {

struct Scope {
  std::map<std::string_view, ValueType> values;
  std::set<std::string_view> readers;  ///< The arrays among them that are called with indices.
  ValueType common;                    ///< What `T` stands for.
  bool sets_out = false;               ///< The value is what the block assigns to `out`.
};

struct Inference {
  ValueType value;
  bool needs_double = false;  ///< Some step is in float64.
  bool mixes_uint64 = false;  ///< It meets a signed integer, which NumPy does in float64.
  std::vector<std::string_view> added_numbers{};  ///< Weak names that meet an integer array.
};

Inference infer(const UserCode& code, Scope scope);

}  // namespace crosswarp::ops

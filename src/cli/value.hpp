#pragma once

#include <string>
#include <string_view>

#include "cli/npy.hpp"
#include "crosswarp/kernel.hpp"

namespace crosswarp::cli {

// The VALUE of a NAME=VALUE, in the type and memory layout of its parameter.
class Value {
 public:
  Value(const Parameter& parameter, std::string_view text, Language language);

  // A module's variable, in its own memory.
  static Value of_variable(const Parameter& parameter, const Array& variable);

  // Overwrites the start of this value with another of its type. Refuses a longer one.
  void assign(const Value& other);

  // What the kernel works on.
  Array& memory() { return memory_; }

  // The numbers in memory, as a list would give them: 1-d, and without a float3's padding.
  Array numbers() const;

  // The same, in the shape that was given.
  NpyArray to_npy() const;

 private:
  Value(const Parameter& parameter, const NpyArray& given);

  Parameter parameter_;
  NpyType type_;
  Shape shape_;
  bool given_padded_;
  Array memory_;
};

}  // namespace crosswarp::cli

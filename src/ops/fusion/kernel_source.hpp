// Writes the Metal source that joins a formula to one of the files in kernels/.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "crosswarp/kernel.hpp"
#include "ops/formula/formula.hpp"

namespace crosswarp::ops {

/// The choices that an operation makes. kernels/walk.h says what the numbers mean.
struct KernelShape {
  std::string_view name;  ///< Of the kernel, and of its .metal file.
  int warps = 1;
  int batch = 1;
  int axis_capacity = 1;
  std::uint64_t dense_tracks = 0;  ///< A bit for each track that counts the elements in order.
  std::string_view reducer{};      ///< A template of kernels/reducers.h.
  Dtype accumulator{};
  Dtype reduced{};  ///< What the reduction gives, before it goes to `out`.
};

/// How a track moves from one lane to the next.
enum class Step : std::uint8_t { none, one, any };

struct ArrayType {
  Dtype dtype;
  std::uint8_t rank;  ///< This and the next are for readers only.
  bool has_unit_step;
};

/// All that the source depends on, beside the formula.
struct Variant {
  KernelShape shape;
  std::vector<ArrayType> arrays;
  std::vector<Step> steps;
  Dtype out{};
  bool is_wide = false;  ///< Indices have 64 bits.
  bool is_on_gpu = false;
};

Kernel kernel_for(const Formula& formula, const Variant& variant);

}  // namespace crosswarp::ops

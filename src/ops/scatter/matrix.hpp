// Any array as the scatter and gather kernels see it: rows and columns, each with one step.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "crosswarp/array.hpp"

namespace crosswarp::ops::scatter {

#include "ops/scatter/kernels/scatter_job.h"

/// Kernels count indices, rows and columns in 32 bits, so a launch takes at most this many.
inline constexpr std::int64_t max_count = 1 << 30;

struct Matrix {
  Array memory;  ///< All that the elements span, as one row-contiguous array.
  Steps steps;
  std::int64_t rows;
  std::int64_t width;

  static Matrix empty(std::int64_t rows, std::int64_t width, Dtype dtype, std::string_view device);

  /// The first `row_axes` axes become the rows. None if that takes a copy.
  static std::optional<Matrix> view_of(const Array& array, std::size_t row_axes);
  static Matrix view_or_copy_of(const Array& array, std::size_t row_axes);

  Dtype dtype() const { return memory.dtype(); }

  /// Up to `count` rows, from `first` on.
  Matrix part(std::int64_t first, std::int64_t count) const;

  /// Its size, not counting repeats or gaps.
  std::int64_t bytes() const;
};

/// Other elements in the memory of `array`, which the result keeps alive.
Array view_in(const Array& array, std::int64_t byte_offset, Shape shape, Strides strides,
              Dtype dtype);

/// The same bits as another dtype. A smaller one adds a last axis.
Array reinterpreted(const Array& array, Dtype dtype);

}  // namespace crosswarp::ops::scatter

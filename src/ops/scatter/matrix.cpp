#include "ops/scatter/matrix.hpp"

#include <algorithm>

#include "ops/fusion/walk.hpp"

namespace crosswarp::ops::scatter {
namespace {

struct Axis {
  std::int64_t length = 1;
  std::int64_t step = 0;
};

/// The axes from `first` up to `end` as one.
std::optional<Axis> merged(const Array& array, std::size_t first, std::size_t end) {
  Axis whole;
  for (std::size_t axis = end; axis-- > first;) {
    const Axis next{array.shape()[axis], array.strides()[axis]};
    if (next.length == 1) continue;
    if (whole.length == 1) whole.step = next.step;
    if (array.size() != 0 && next.step != whole.step * whole.length) return {};
    whole.length *= next.length;
  }
  return whole;
}

}  // namespace

Matrix Matrix::empty(std::int64_t rows, std::int64_t width, Dtype dtype, std::string_view device) {
  return {Array::empty({rows * width}, dtype, device), {0, width, 1}, rows, width};
}

std::optional<Matrix> Matrix::view_of(const Array& array, std::size_t row_axes) {
  const auto address = reinterpret_cast<std::uintptr_t>(array.data());
  const std::optional<Axis> rows = merged(array, 0, row_axes);
  const std::optional<Axis> columns = merged(array, row_axes, array.ndim());
  if (!rows || !columns || address % size_of(array.dtype()) != 0) return {};
  const Steps packed{0, columns->length, 1};
  if (array.is_row_contiguous()) return Matrix{array, packed, rows->length, columns->length};

  return Matrix{spanned_memory(array),
                {start_of(array), rows->length == 1 ? packed.row : rows->step,
                 columns->length == 1 ? packed.column : columns->step},
                rows->length,
                columns->length};
}

Matrix Matrix::view_or_copy_of(const Array& array, std::size_t row_axes) {
  std::optional<Matrix> view = view_of(array, row_axes);
  return view ? *std::move(view) : view_or_copy_of(array.copy(), row_axes);
}

Matrix Matrix::part(std::int64_t first, std::int64_t count) const {
  return {memory,
          {steps.origin + first * steps.row, steps.row, steps.column},
          std::min(count, rows - first),
          width};
}

std::int64_t Matrix::bytes() const {
  return std::min(rows * width, memory.size()) * static_cast<std::int64_t>(size_of(dtype()));
}

Array view_in(const Array& array, std::int64_t byte_offset, Shape shape, Strides strides,
              Dtype dtype) {
  return Array::view(static_cast<std::byte*>(array.data()) + byte_offset, std::move(shape), dtype,
                     {.strides = std::move(strides),
                      .owner = std::make_shared<Array>(array),
                      .read_only = array.is_read_only(),
                      .device = std::string(array.device())});
}

Array reinterpreted(const Array& array, Dtype dtype) {
  Shape shape = array.shape();
  Strides strides = array.strides();
  if (const auto parts = static_cast<std::int64_t>(size_of(array.dtype()) / size_of(dtype));
      parts > 1) {
    for (std::int64_t& stride : strides) stride *= parts;
    shape.push_back(parts);
    strides.push_back(1);
  }
  return view_in(array, 0, std::move(shape), std::move(strides), dtype);
}

}  // namespace crosswarp::ops::scatter

#include "ops/fusion/walk.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/arrays/convert.hpp"
#include "runtime/arrays/strided.hpp"

namespace crosswarp::ops {
namespace {

bool continues(const Axis& inner, const Axis& outer) {
  return std::ranges::equal(
      inner.strides, outer.strides,
      [&](std::int64_t step, std::int64_t next) { return step * inner.length == next; });
}

}  // namespace

std::int64_t size_of(const Axes& axes) {
  std::int64_t size = 1;
  for (const Axis& axis : axes) size *= axis.length;
  return size;
}

void merge_axes(Axes& axes) {
  std::size_t count = 0;
  for (Axis& axis : axes) {
    if (axis.length == 1) continue;
    if (count > 0 && continues(axes[count - 1], axis)) {
      axes[count - 1].length *= axis.length;
    } else {
      std::swap(axes[count++], axis);
    }
  }
  axes.resize(count);
}

void move_axis(Axes& axes, std::size_t from, std::size_t to) {
  const auto axis = axes.begin() + static_cast<std::ptrdiff_t>(from);
  std::rotate(axes.begin() + static_cast<std::ptrdiff_t>(to), axis, axis + 1);
}

Walk::Walk(const Shape& shape, std::size_t most_tracks) : axes(shape.size()) {
  for (std::size_t i = 0; i < axes.size(); ++i) {
    axes[i].length = shape[shape.size() - 1 - i];
    axes[i].strides.reserve(most_tracks);
  }
  starts.reserve(most_tracks);
}

void Walk::add_array(const Array& array) {
  const std::size_t rank = array.ndim();
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const bool moves = i < rank && array.shape()[rank - 1 - i] > 1;
    axes[i].strides.push_back(moves ? array.strides()[rank - 1 - i] : 0);
  }
  starts.push_back(start_of(array));
}

void Walk::add_track(std::span<const std::int64_t> strides, std::int64_t start) {
  for (std::size_t i = 0; i < axes.size(); ++i)
    axes[i].strides.push_back(strides[axes.size() - 1 - i]);
  starts.push_back(start);
}

bool may_overlap(const Array& a, const Array& b) {
  const auto a_start = reinterpret_cast<std::uintptr_t>(a.data());
  const auto b_start = reinterpret_cast<std::uintptr_t>(b.data());
  const Extent a_extent = extent_of(a);
  const Extent b_extent = extent_of(b);
  return a_start - a_extent.before < b_start + b_extent.after &&
         b_start - b_extent.before < a_start + a_extent.after && a.device() == b.device();
}

std::int64_t start_of(const Array& array) {
  if (array.is_row_contiguous()) return 0;
  return static_cast<std::int64_t>(extent_of(array).before / crosswarp::size_of(array.dtype()));
}

Array spanned_memory(const Array& array) {
  if (array.is_row_contiguous()) return array;
  const Extent extent = extent_of(array);
  const auto length = static_cast<std::int64_t>(extent.bytes() / crosswarp::size_of(array.dtype()));
  return Array::view(static_cast<std::byte*>(array.data()) - extent.before, {length}, array.dtype(),
                     {.owner = std::make_shared<Array>(array),
                      .read_only = array.is_read_only(),
                      .device = std::string(array.device())});
}

void Words::store(std::size_t at, std::int64_t word) {
  const auto narrow = static_cast<std::int32_t>(word);
  if (is_wide_) {
    std::memcpy(bytes_.data() + at, &word, sizeof word);
  } else {
    std::memcpy(bytes_.data() + at, &narrow, sizeof narrow);
  }
}

void Words::add(std::int64_t word) {
  const std::size_t at = bytes_.size();
  bytes_.resize(at + (is_wide_ ? sizeof(std::int64_t) : sizeof(std::int32_t)));
  store(at, word);
}

void Words::add(std::span<const std::int64_t> words) {
  for (const std::int64_t word : words) add(word);
}

void Words::add(const Axes& axes, std::size_t capacity) {
  add(std::ssize(axes));
  for (std::size_t i = 0; i < capacity; ++i) {
    const Axis& axis = axes[std::min(i, axes.size() - 1)];
    // For division by multiplying (Granlund and Montgomery), which only 32-bit kernels do.
    const std::uint64_t length = is_wide_ ? 1 : std::max<std::int64_t>(axis.length, 1);
    const int shift = std::bit_width(length - 1);
    const std::uint64_t multiplier = (((1ULL << shift) - length) << 32) / length + 1;
    add({axis.length, static_cast<std::int64_t>(multiplier), shift});
    add(axis.strides);
  }
}

void Words::add(const Scalar& number, Dtype dtype) {
  std::array<char, 8> slot{};
  fill_elements(slot.data(), dtype, 1, number);
  bytes_.append(slot);
}

void Words::set_first(std::int64_t word) { store(0, word); }

Argument::Bytes Words::bytes() const {
  return std::as_bytes(std::span(bytes_.data(), bytes_.size()));
}

}  // namespace crosswarp::ops

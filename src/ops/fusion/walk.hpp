// The order in which a kernel goes through its elements. kernels/walk.h is the other end.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <span>
#include <vector>

#include "crosswarp/kernel.hpp"

namespace crosswarp::ops {

/// A *track* is a number that moves in fixed steps along each axis: an array's offset, or an index.
struct Axis {
  std::int64_t length = 1;
  Strides strides{};  ///< One for each track.
};

/// The innermost first.
using Axes = std::vector<Axis>;

std::int64_t size_of(const Axes& axes);

/// Drops the axes of length 1, and joins neighbours that every track goes through as one.
void merge_axes(Axes& axes);

/// Moves an axis, keeping the others' order.
void move_axis(Axes& axes, std::size_t from, std::size_t to);

struct Walk {
  Walk(const Shape& shape, std::size_t most_tracks);

  /// Follows an array that broadcasts to the shape, from the lowest address in it.
  void add_array(const Array& array);

  /// `strides` has one for each axis of the shape, the outermost first.
  void add_track(std::span<const std::int64_t> strides, std::int64_t start = 0);

  Axes axes;
  std::vector<std::int64_t> starts;
};

bool may_overlap(const Array& a, const Array& b);

/// How far an array's element with indices 0 lies from its lowest address, in elements.
std::int64_t start_of(const Array& array);

/// All the memory that an array spans, as a row-contiguous one.
Array spanned_memory(const Array& array);

/// The bytes of a Metal struct whose members are all of the kernel's `Index` type.
class Words {
 public:
  explicit Words(bool is_wide) : is_wide_(is_wide) {}

  void add(std::int64_t word);
  void add(std::span<const std::int64_t> words);
  void add(std::initializer_list<std::int64_t> words) {
    add(std::span(words.begin(), words.size()));
  }

  /// As a `cw::Walk` with room for `capacity` axes.
  void add(const Axes& axes, std::size_t capacity);

  /// In 8 bytes, whatever the dtype.
  void add(const Scalar& number, Dtype dtype);

  void set_first(std::int64_t word);
  Argument::Bytes bytes() const;

 private:
  void store(std::size_t at, std::int64_t word);

  bool is_wide_;
  fmt::memory_buffer bytes_;
};

}  // namespace crosswarp::ops

#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "core/limits.hpp"

namespace crosswarp::cpu {

// What is known at compile time of how a value differs between lanes. The warp is cut into equal
// segments, and in each
//
//     value[lane] = base + offsets[lane]
//
// for some run-time base whose low `alignment` bits are zero. Only each segment's first lane, its
// leader, is then computed, as a scalar. So `tid` has one segment with offsets 0, 1, 2, ...; in
// groups of 16 x 16, `y * n + x` has two. Arithmetic is modulo the value's width.
struct Shape {
  static constexpr unsigned known = 64;  ///< The alignment of a base that is zero.

  unsigned width = 0;    ///< Lanes in the warp.
  unsigned segment = 1;  ///< Lanes in a segment; 1 if the lanes are unrelated.
  unsigned alignment = 0;
  std::array<std::int64_t, warp_size> offsets{};

  static Shape varying(unsigned width) { return {.width = width}; }
  static Shape uniform(unsigned width) { return {.width = width, .segment = width}; }
  static Shape constant(unsigned width, std::int64_t value);
  static Shape strided(unsigned width, std::int64_t stride);

  bool is_varying() const { return segment == 1; }
  bool is_constant() const { return alignment == known; }
  bool is_uniform() const { return flat_segment() == width; }
  unsigned leaders() const { return width / segment; }

  /// A lane's value less its leader's.
  std::int64_t from_leader(unsigned lane) const;

  /// The least and the greatest `from_leader` in a segment.
  std::pair<std::int64_t, std::int64_t> extremes(unsigned index) const;

  /// The longest segments within which all lanes have the same value.
  unsigned flat_segment() const;

  /// The low bits that are zero in every lane.
  unsigned trailing_zeros() const;

  /// Whether each lane's value is `step` more than that of the lane before it in its segment.
  bool has_stride(std::int64_t step) const;

  /// Whether it is the lane's number plus a multiple of the width.
  bool counts_from_multiple() const;

  /// The same for a value of `bits` bits, in normal form. Too many segments make it varying.
  Shape normalised(unsigned bits) const;

  /// The longest segments, no longer than this shape's, within which `key(lane)` is the same.
  template <class Key>
  unsigned segment_where_equal(Key key) const {
    unsigned length = segment;
    for (unsigned lane = 1; lane < width; ++lane) {
      if (lane % length != 0 && key(lane) != key(lane - 1)) length = lane & -lane;
    }
    return length;
  }

  friend bool operator==(const Shape&, const Shape&) = default;
};

/// The most that holds of both `a` and `b`. It keeps the offsets of `a`.
Shape meet(const Shape& a, const Shape& b, unsigned bits);

}  // namespace crosswarp::cpu

#include "compiler/cpu/analysis/shape.hpp"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <bit>

namespace crosswarp::cpu {
namespace {

// More scalars than this cost more than the vector that they stand for.
constexpr unsigned max_leaders = 8;

std::int64_t difference(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
}

unsigned zeros_in(std::int64_t value) {
  return std::countr_zero(static_cast<std::uint64_t>(value));
}

}  // namespace

Shape Shape::constant(unsigned width, std::int64_t value) {
  Shape shape{.width = width, .segment = width, .alignment = known};
  std::fill_n(shape.offsets.begin(), width, value);
  return shape;
}

Shape Shape::strided(unsigned width, std::int64_t stride) {
  Shape shape = uniform(width);
  for (unsigned lane = 0; lane < width; ++lane) shape.offsets[lane] = lane * stride;
  return shape;
}

std::int64_t Shape::from_leader(unsigned lane) const {
  return difference(offsets[lane], offsets[lane - lane % segment]);
}

std::pair<std::int64_t, std::int64_t> Shape::extremes(unsigned index) const {
  std::int64_t least = 0;
  std::int64_t greatest = 0;
  for (unsigned lane = index * segment; lane < (index + 1) * segment; ++lane) {
    least = std::min(least, from_leader(lane));
    greatest = std::max(greatest, from_leader(lane));
  }
  return {least, greatest};
}

unsigned Shape::flat_segment() const {
  return segment_where_equal([&](unsigned lane) { return offsets[lane]; });
}

unsigned Shape::trailing_zeros() const {
  unsigned zeros = alignment;
  for (const std::int64_t offset : offsets) zeros = std::min(zeros, zeros_in(offset));
  return zeros;
}

bool Shape::has_stride(std::int64_t step) const {
  for (unsigned lane = 0; lane < width; ++lane) {
    if (from_leader(lane) != lane % segment * step) return false;
  }
  return !is_varying();
}

bool Shape::counts_from_multiple() const {
  return leaders() == 1 && has_stride(1) && alignment >= llvm::Log2_32(width) &&
         offsets[0] % width == 0;
}

Shape Shape::normalised(unsigned bits) const {
  if (segment < 4 || leaders() > max_leaders) return varying(width);
  Shape shape = *this;
  if (alignment >= bits) {
    shape.alignment = known;
    shape.segment = width;
  }
  for (std::int64_t& offset : shape.offsets) offset = llvm::SignExtend64(offset, bits);
  return shape;
}

Shape meet(const Shape& a, const Shape& b, unsigned bits) {
  const auto gap = [&](unsigned lane) {
    return llvm::SignExtend64(difference(a.offsets[lane], b.offsets[lane]), bits);
  };
  Shape shape = a;
  shape.segment = std::min(a.segment, b.segment);
  shape.segment = shape.segment_where_equal(gap);
  shape.alignment = std::min(a.alignment, b.alignment);
  for (unsigned lane = 0; lane < a.width; lane += shape.segment) {
    shape.alignment = std::min(shape.alignment, zeros_in(gap(lane)));
  }
  return shape.normalised(bits);
}

}  // namespace crosswarp::cpu

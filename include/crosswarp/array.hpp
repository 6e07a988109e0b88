#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "crosswarp/dtype.hpp"
#include "crosswarp/export.hpp"
#include "crosswarp/scalar.hpp"

namespace crosswarp {

using Shape = std::vector<std::int64_t>;

/// Steps between neighbours on each axis, in elements. They may be zero or negative.
using Strides = std::vector<std::int64_t>;

struct ViewOptions {
  Strides strides{};              ///< Empty means row-major.
  std::shared_ptr<void> owner{};  ///< Kept alive for as long as the array or a copy of it is.
  bool read_only = false;
  std::string device{};  ///< Whose memory it is. Empty means the host's.
};

/// A handle to an n-dimensional array. Copies of the handle share the elements. An empty `device`
/// means the host. New arrays that are made from an array are on its device.
class CROSSWARP_API Array {
 public:
  static Array empty(Shape shape, Dtype dtype, std::string_view device = {});
  static Array zeros(Shape shape, Dtype dtype, std::string_view device = {});

  /// The value is converted as by `astype`.
  static Array full(Shape shape, Scalar value, Dtype dtype, std::string_view device = {});

  /// Uses the caller's memory without a copy. `data` points at the element whose indices are all 0.
  static Array view(void* data, Shape shape, Dtype dtype, ViewOptions options = {});

  /// A 1-d view of a vector, span or array; read-only if its elements are const.
  template <std::ranges::contiguous_range Range>
    requires std::ranges::borrowed_range<Range>
  static Array view(Range&& elements) {
    using T = std::remove_reference_t<std::ranges::range_reference_t<Range>>;
    return view(const_cast<std::remove_const_t<T>*>(std::ranges::data(elements)),
                {static_cast<std::int64_t>(std::ranges::size(elements))}, dtype_of<T>(),
                {.read_only = std::is_const_v<T>});
  }

  /// A 1-d array that owns a copy of the elements.
  template <std::ranges::contiguous_range Range>
  static Array copy_of(const Range& elements) {
    return view(elements).copy();
  }

  Dtype dtype() const;
  const Shape& shape() const;
  const Strides& strides() const;
  std::size_t ndim() const;
  std::int64_t size() const;
  std::size_t nbytes() const;
  bool is_row_contiguous() const;
  bool is_read_only() const;

  /// "cpu" for the host, or a card such as "cuda:0".
  std::string_view device() const;

  /// An address in the memory of `device`.
  void* data() const;

  /// The elements in place. Throws LaunchError unless the array is on the host, is row-contiguous
  /// and holds T.
  template <class T>
  std::span<T> elements() const {
    return {static_cast<T*>(checked_data(dtype_of<T>(), !std::is_const_v<T>)),
            static_cast<std::size_t>(size())};
  }

  /// This array if it is on `device` already, else a row-contiguous copy there.
  Array to(std::string_view device) const;

  /// A new row-contiguous array with the same values.
  Array copy() const;

  /// A new row-contiguous array with each value converted. Floats round to nearest; integers wrap;
  /// a float becomes an integer by truncating and saturating, NaN giving 0.
  Array astype(Dtype dtype) const;

  /// The same elements in another shape: a view if the array is row-contiguous, else a copy.
  Array reshape(Shape shape) const;

 private:
  struct State;
  explicit Array(std::shared_ptr<const State> state);
  void* checked_data(Dtype dtype, bool for_writing) const;

  std::shared_ptr<const State> state_;
};

}  // namespace crosswarp

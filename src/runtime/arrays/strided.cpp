#include "runtime/arrays/strided.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime/arrays/element_types.hpp"

namespace crosswarp {
namespace {

using Axis = CopyAxis;

/// The fewest axes that describe the copy, but at least two. The last two are those along which
/// the two arrays are densest.
std::vector<Axis> axes_of(const Array& from, const Array& to) {
  std::vector<Axis> axes = merged_axes(from, to);
  while (axes.size() < 2) axes.insert(axes.begin(), Axis{});
  const auto densest = std::min_element(axes.begin(), axes.end() - 1, [](Axis a, Axis b) {
    return std::min(std::abs(a.from_step), std::abs(a.to_step)) <
           std::min(std::abs(b.from_step), std::abs(b.to_step));
  });
  std::rotate(densest, densest + 1, axes.end() - 1);
  return axes;
}

template <std::int64_t Bytes>
void copy_rows(const std::byte* from, std::byte* to, Axis rows, Axis columns) {
  for (std::int64_t row = 0; row < rows.count; ++row) {
    const std::byte* source = from + row * rows.from_step;
    std::byte* target = to + row * rows.to_step;
    if (columns.from_step == Bytes && columns.to_step == Bytes) {
      std::memcpy(target, source, columns.count * Bytes);
      continue;
    }
    for (std::int64_t column = 0; column < columns.count; ++column) {
      std::memcpy(target + column * columns.to_step, source + column * columns.from_step, Bytes);
    }
  }
}

/// `from` is dense along `first` and `to` along `second`. Going through a small tile lets both
/// sides use whole cache lines, even where a stride that is a power of two makes lines collide.
template <std::int64_t Bytes>
void transpose(const std::byte* from, std::byte* to, Axis first, Axis second) {
  constexpr std::int64_t side = 64;
  constexpr std::int64_t pitch = side * Bytes + 16;
  std::vector<std::byte> tile(std::min(side, second.count) * pitch);
  for (std::int64_t i = 0; i < first.count; i += side) {
    for (std::int64_t j = 0; j < second.count; j += side) {
      const std::int64_t height = std::min(side, first.count - i);
      const std::int64_t width = std::min(side, second.count - j);
      copy_rows<Bytes>(from + i * first.from_step + j * second.from_step, tile.data(),
                       {width, second.from_step, pitch}, {height, first.from_step, Bytes});
      copy_rows<Bytes>(tile.data(), to + i * first.to_step + j * second.to_step,
                       {height, Bytes, first.to_step}, {width, pitch, second.to_step});
    }
  }
}

template <std::int64_t Bytes>
void copy_plane(const std::byte* from, std::byte* to, Axis rows, Axis columns) {
  const auto is_denser = [](std::int64_t step, std::int64_t other) {
    return step != 0 && std::abs(step) < std::abs(other);
  };
  const bool is_large = rows.count * columns.count >= 1024;
  if (is_large && is_denser(rows.from_step, columns.from_step)) {
    transpose<Bytes>(from, to, rows, columns);
  } else if (is_large && is_denser(rows.to_step, columns.to_step)) {
    transpose<Bytes>(from, to, columns, rows);
  } else {
    copy_rows<Bytes>(from, to, rows, columns);
  }
}

template <std::int64_t Bytes>
void copy_axes(const std::byte* from, std::byte* to, std::span<const Axis> axes) {
  if (axes.size() == 2) return copy_plane<Bytes>(from, to, axes[0], axes[1]);
  for (std::int64_t i = 0; i < axes[0].count; ++i) {
    copy_axes<Bytes>(from + i * axes[0].from_step, to + i * axes[0].to_step, axes.subspan(1));
  }
}

}  // namespace

Extent extent_of(const Array& array) {
  if (array.is_row_contiguous()) return {.after = array.nbytes()};
  const std::uint64_t element = size_of(array.dtype());
  Extent extent{.after = element};
  for (std::size_t i = 0; i < array.ndim(); ++i) {
    const std::int64_t reach = (array.shape()[i] - 1) * array.strides()[i];
    (reach < 0 ? extent.before : extent.after) += std::abs(reach) * element;
  }
  return extent;
}

bool repeats_elements(const Array& array) {
  for (std::size_t i = 0; i < array.ndim(); ++i) {
    if (array.shape()[i] > 1 && array.strides()[i] == 0) return true;
  }
  return false;
}

std::vector<CopyAxis> merged_axes(const Array& from, const Array& to) {
  const auto element = static_cast<std::int64_t>(size_of(from.dtype()));
  std::vector<Axis> axes;
  for (std::size_t i = 0; i < from.ndim(); ++i) {
    if (from.shape()[i] == 1) continue;
    const Axis axis{from.shape()[i], from.strides()[i] * element, to.strides()[i] * element};
    if (!axes.empty() && axes.back().from_step == axis.from_step * axis.count &&
        axes.back().to_step == axis.to_step * axis.count) {
      axes.back() = {axes.back().count * axis.count, axis.from_step, axis.to_step};
    } else {
      axes.push_back(axis);
    }
  }
  return axes;
}

void copy_host_elements(const Array& from, const Array& to) {
  if (from.size() == 0) return;
  with_element_type(from.dtype(), [&](auto element) {
    copy_axes<sizeof element>(static_cast<const std::byte*>(from.data()),
                              static_cast<std::byte*>(to.data()), axes_of(from, to));
  });
}

}  // namespace crosswarp

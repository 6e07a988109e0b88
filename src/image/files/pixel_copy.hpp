#pragma once

#include <cstddef>
#include <cstring>

namespace crosswarp::image {

/// Copies pixels that lie `from_step` bytes apart to places that lie `to_step` bytes apart.
inline void copy_pixels(const std::byte* from, std::ptrdiff_t from_step, std::byte* to,
                        std::ptrdiff_t to_step, std::ptrdiff_t count, std::ptrdiff_t pixel_bytes) {
  const auto copy_each = [&](std::size_t bytes) {
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      std::memcpy(to + i * to_step, from + i * from_step, bytes);
    }
  };
  if (from_step == pixel_bytes && to_step == pixel_bytes) {
    std::memcpy(to, from, count * pixel_bytes);
    return;
  }
  // With a constant size, a pixel is a move or two instead of a call.
  switch (pixel_bytes) {
    case 1:
      return copy_each(1);
    case 3:
      return copy_each(3);
    case 4:
      return copy_each(4);
    default:
      return copy_each(pixel_bytes);
  }
}

}  // namespace crosswarp::image

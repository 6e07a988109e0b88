#pragma once

#include <cstddef>
#include <cstdint>

#include "crosswarp/array.hpp"
#include "crosswarp/dtype.hpp"

namespace crosswarp::image {

/// How an image lies in memory: row after row, with the channels of a pixel together.
struct Layout {
  int width = 0;
  int height = 0;
  int channels = 0;  ///< Grey, RGB or CMYK, then alpha if there is one.
  Dtype dtype = Dtype::uint8;
  bool is_cmyk = false;
  int grey_bits = 0;  ///< 1, 2 or 4 if the file has so few. In memory they are scaled to 0..255.

  bool has_colour() const { return channels >= 3; }
  bool has_alpha() const { return is_cmyk ? channels == 5 : channels % 2 == 0; }
  std::int64_t pixels() const { return std::int64_t{width} * height; }
  std::size_t pixel_bytes() const { return channels * size_of(dtype); }
  std::size_t row_bytes() const { return width * pixel_bytes(); }
  Shape shape_of(int rows) const { return {rows, width, channels}; }

  friend bool operator==(const Layout&, const Layout&) = default;
};

/// Gives an image's rows once, from the top. It is made, read and destroyed by one thread.
class RowSource {
 public:
  virtual ~RowSource() = default;
  virtual void read(std::byte* rows, int count) = 0;
};

}  // namespace crosswarp::image

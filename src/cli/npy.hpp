// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "crosswarp/array.hpp"

namespace crosswarp::cli {

struct NpyType {
  enum class Kind : std::uint8_t { real, complex, record, bytes };

  Kind kind = Kind::real;
  Dtype component = Dtype::uint8;  // Half of a complex number; a byte of a record.
  std::int64_t item_bytes = 1;
  std::string fields{};  // A record's, as the header spells them.

  static NpyType real(Dtype dtype) {
    return {Kind::real, dtype, static_cast<std::int64_t>(size_of(dtype))};
  }
};

struct NpyHeader {
  NpyType type;
  Shape shape;
  bool fortran_order = false;
  bool byte_swapped = false;
};

// The Python dictionary that describes the array. The text is UTF-8.
NpyHeader parse_npy_header(std::string_view text);
std::string npy_header_text(const NpyType& type, const Shape& shape);

struct NpyArray {
  NpyType type;
  Shape shape;
  Array components;  // 1-d, row-major, in this machine's byte order.
};

NpyArray read_npy(const std::string& path);

// What comes before the components in the array's file.
std::string npy_preamble(const NpyArray& array);

}  // namespace crosswarp::cli

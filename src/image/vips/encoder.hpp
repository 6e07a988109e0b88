#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "crosswarp/array.hpp"
#include "image/files/file_range.hpp"
#include "image/files/format.hpp"
#include "image/layout.hpp"
#include "image/vips/library.hpp"

namespace crosswarp::image {

struct Encoding {
  Format format = Format::png;
  std::optional<int> quality{};
  std::optional<int> compression{};
  bool is_lossless = true;  ///< For WebP.
  std::string png_chunks{};

  /// What the codec needs because it holds the whole image, or 0.
  std::uint64_t whole_image_bytes(const Layout& layout) const;
};

/// Writes a file from strips of rows, which it asks `next_strip` for, on a thread of libvips.
/// `original` has the metadata to carry over, or is null.
void encode(const FileRange& file, const Encoding& encoding, const Layout& layout,
            vips::Image* original, const std::function<Array()>& next_strip);

}  // namespace crosswarp::image

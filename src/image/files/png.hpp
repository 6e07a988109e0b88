// What libvips does not tell about a PNG file, or does only in memory or on one thread.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "image/files/file_range.hpp"
#include "image/layout.hpp"

namespace crosswarp::image {

std::uint32_t big_endian(std::string_view bytes);
std::string big_endian_bytes(std::uint32_t number);
void append_chunk(FileRange& file, std::string_view type, const std::string& data);

/// A chunk's place in the file. Past the last chunk, the type is empty.
struct PngChunk {
  PngChunk(const FileRange& file, std::uint64_t offset);

  std::uint64_t data() const { return start + 8; }
  std::uint64_t end() const { return data() + size + 4; }

  std::uint64_t start;
  std::uint32_t size = 0;
  std::string type;
};

/// What comes before the pixels. It is not checked: libvips has read it first.
struct PngHeader {
  explicit PngHeader(const FileRange& file);

  int bits() const { return fields.at(8); }
  bool is_grey() const { return fields.at(9) == 0; }
  bool is_interlaced() const { return fields.at(12) != 0; }

  std::string fields;   ///< The data of IHDR.
  std::string palette;  ///< The chunks PLTE and tRNS, whole.
  std::string exif;
  std::uint32_t frames = 1;
  std::uint64_t first_pixels = 0;  ///< Where the first IDAT chunk starts.
};

/// The chunks before the pixels, whole, that tell of colour or hold text. libvips would drop the
/// first kind, and garble the second unless it is ASCII.
std::string lasting_chunks(const FileRange& file);

/// The chunk iCCP. libpng would refuse to write a profile for flaws that other formats let pass.
std::string profile_chunk(std::string_view profile);

/// Puts `chunks` after IHDR, in a file whose PNG starts after just enough room for them.
void insert_chunks(FileRange file, const std::string& chunks);

/// An interlaced PNG is seven smaller images, one after the other. This copies each to `scratch` as
/// a plain PNG, and then decodes the seven side by side.
std::unique_ptr<RowSource> deinterlace(const FileRange& file, const Layout& layout,
                                       FileRange scratch);

/// Completes a PNG of 8 or 16 bits that has its header, compressing `threads` strips at a time.
void append_png_pixels(FileRange file, const Layout& layout, int level, std::size_t threads,
                       const std::function<Array()>& next_strip);

}  // namespace crosswarp::image

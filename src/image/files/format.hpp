// The file formats, and what each can hold.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "crosswarp/dtype.hpp"
#include "image/files/file_range.hpp"

namespace crosswarp::image {

enum class Format : std::uint8_t { png, jpeg, tiff, webp };

struct FormatTraits {
  std::string_view name;
  const char* loader;
  int max_side;
  Dtype deepest;
  bool has_alpha;
  bool has_grey;
  bool has_few_bits;  ///< Grey of 1, 2 or 4 bits.
};

const FormatTraits& traits_of(Format format);

/// Throws LaunchError for an extension that is not known.
Format format_by_extension(const std::filesystem::path& path);

/// Throws Error if the file is in none of the formats.
Format format_by_content(const FileRange& file);

bool is_lossless(const FileRange& file, Format format);

/// Throws Error.
[[noreturn]] void report_damage(std::string_view file, Format format, std::string_view cause);

}  // namespace crosswarp::image

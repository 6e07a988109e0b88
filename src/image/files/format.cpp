#include "image/files/format.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "runtime/fail.hpp"

namespace crosswarp::image {
namespace {

using namespace std::string_view_literals;

constexpr int libvips_max_side = 9'999'999;

constexpr std::array<FormatTraits, 4> traits = {{
    {"PNG", "pngload_source", libvips_max_side, Dtype::uint16, true, true, true},
    {"JPEG", "jpegload_source", 65'500, Dtype::uint8, false, true, false},
    {"TIFF", "tiffload_source", libvips_max_side, Dtype::float32, true, true, true},
    {"WebP", "webpload_source", 16'383, Dtype::uint8, true, false, false},
}};

constexpr std::array<std::pair<std::string_view, Format>, 8> extensions = {{
    {".png", Format::png},
    {".jpg", Format::jpeg},
    {".jpeg", Format::jpeg},
    {".jpe", Format::jpeg},
    {".jfif", Format::jpeg},
    {".tif", Format::tiff},
    {".tiff", Format::tiff},
    {".webp", Format::webp},
}};

bool has_lossless_webp_chunk(const FileRange& file) {
  for (std::uint64_t offset = 12;;) {
    const std::string header = file.read(offset, 8);
    if (header.size() < 8 || header.starts_with("VP8 ")) return false;
    if (header.starts_with("VP8L")) return true;
    std::uint64_t size = 0;
    for (int i = 7; i >= 4; --i) size = size << 8 | static_cast<unsigned char>(header[i]);
    // A frame of an animation holds its chunks after 16 bytes of its own.
    offset += 8 + (header.starts_with("ANMF") ? 16 : size + size % 2);
  }
}

}  // namespace

const FormatTraits& traits_of(Format format) { return traits[static_cast<int>(format)]; }

Format format_by_extension(const std::filesystem::path& path) {
  std::string name = path.filename().string();
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  for (const auto& [extension, format] : extensions) {
    if (name.ends_with(extension)) return format;
  }
  fail("cannot tell which format to write '{}' in: end its name with .png, .jpg, .tif or .webp",
       path.string());
}

Format format_by_content(const FileRange& file) {
  const std::string start = file.read(0, 12);
  if (start.starts_with("\x89PNG\r\n\x1a\n")) return Format::png;
  if (start.starts_with("\xff\xd8")) return Format::jpeg;
  if (start.starts_with("RIFF") && start.ends_with("WEBP")) return Format::webp;
  for (const std::string_view magic : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (start.starts_with(magic)) return Format::tiff;
  }
  fail<Error>("{} is {}not a PNG, JPEG, TIFF or WebP image", file.description(),
              start.empty() ? "empty, " : "");
}

bool is_lossless(const FileRange& file, Format format) {
  return format == Format::webp ? has_lossless_webp_chunk(file) : format != Format::jpeg;
}

void report_damage(std::string_view file, Format format, std::string_view cause) {
  fail<Error>("{} is a truncated, corrupt or unsupported {} file: {}", file, traits_of(format).name,
              cause);
}

}  // namespace crosswarp::image

#include "image/jpeg/header_flaws.hpp"

#include "image/jpeg/scans.hpp"

namespace crosswarp::image::jpeg {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t component_count_offset = 5;
constexpr std::size_t jfif_version_offset = 5;
constexpr std::size_t adobe_transform_offset = 11;

}  // namespace

std::vector<Patch> header_patches(const FileRange& file) {
  std::vector<Patch> patches;
  std::optional<Patch> transform;
  bool is_sequential = false;
  int components = 0;
  for (Bytes bytes(file, 2);;) {
    const std::uint64_t gap = bytes.offset();
    const int marker = bytes.next_marker();
    // Any number of this byte may come before a marker.
    if (bytes.offset() > gap + 2) patches.push_back({gap, bytes.offset() - 2, 0xff});
    if (marker == end_of_image) return patches;
    if (stands_alone(marker)) continue;
    const std::string contents = bytes.next_segment();
    const auto byte_at = [&](std::size_t index, std::uint8_t value) {
      const std::uint64_t offset = bytes.offset() - contents.size() + index;
      return Patch{offset, offset + 1, value};
    };
    if (marker == jfif && contents.starts_with("JFIF\0"sv) &&
        contents.size() > jfif_version_offset) {
      patches.push_back(byte_at(jfif_version_offset, 1));
    } else if (marker == adobe && contents.starts_with("Adobe") &&
               contents.size() > adobe_transform_offset) {
      transform = byte_at(adobe_transform_offset, contents[adobe_transform_offset]);
    } else if (starts_frame(marker) && contents.size() > component_count_offset) {
      is_sequential = marker % 4 < 2;
      components = contents[component_count_offset] & 0xff;
    } else if (marker == start_of_scan) {
      if (is_sequential && contents.size() > 3) {
        // A sequential scan has every bit of coefficients 0 to 63.
        const std::size_t band = contents.size() - 3;
        patches.insert(patches.end(),
                       {byte_at(band, 0), byte_at(band + 1, 63), byte_at(band + 2, 0)});
      }
      if (transform && transform->value != 0) {
        transform->value = components == 4 ? 2 : 1;  // YCCK or YCbCr, as libjpeg assumes.
        patches.push_back(*transform);
      }
      return patches;
    }
  }
}

}  // namespace crosswarp::image::jpeg

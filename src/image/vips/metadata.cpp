#include "image/vips/metadata.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "image/files/png.hpp"

namespace crosswarp::image {
namespace {

using vips::api;

// On saving, libvips brings the EXIF block into line with the fields that are present.
void* copy_field(vips::Image*, const char* name, vips::Value* value, void* to) {
  constexpr std::array kept = {"icc-profile-data",  "cicp-",     "exif-",          "xmp-data",
                               "image-description", "iptc-data", "resolution-unit"};
  const auto starts_name = [&](const char* start) {
    return std::string_view(name).starts_with(start);
  };
  if (std::ranges::any_of(kept, starts_name)) {
    api().vips_image_set(static_cast<vips::Image*>(to), name, value);
  }
  return nullptr;
}

void forget_orientation(vips::Image* image) {
  api().vips_image_remove(image, "orientation");
  api().vips_image_remove(image, "exif-ifd0-Orientation");
  std::string xmp(vips::blob_field(image, "xmp-data").value_or(""));
  for (const std::string_view before :
       {"tiff:Orientation=\"", "tiff:Orientation='", "<tiff:Orientation>"}) {
    const std::size_t found = xmp.find(before);
    if (found == std::string::npos) continue;
    xmp.replace(found + before.size(), 1, "1");
    api().vips_image_set_blob_copy(image, "xmp-data", xmp.data(), xmp.size());
  }
}

}  // namespace

void copy_metadata(vips::Image* from, vips::Image* to) {
  api().vips_image_map(from, copy_field, to);
  api().vips_image_remove(to, "jpeg-thumbnail-data");
  if (vips::integer_field(from, "orientation").value_or(1) != 1) forget_orientation(to);

  constexpr std::size_t colour_model_offset = 16;
  const std::string_view profile = vips::blob_field(to, "icc-profile-data").value_or("");
  const char* model = api().vips_image_get_bands(to) >= 3 ? "RGB " : "GRAY";
  const std::size_t own_size = big_endian(profile);
  if (own_size < colour_model_offset || own_size > profile.size() ||
      profile.substr(colour_model_offset, 4) != model) {
    api().vips_image_remove(to, "icc-profile-data");
  }
}

}  // namespace crosswarp::image

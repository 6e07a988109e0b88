#include "image/vips/decoder.hpp"

#include <algorithm>
#include <cstring>
#include <initializer_list>

#include "image/jpeg/header_flaws.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::image {
namespace {

using vips::api;

// libvips decodes in strips of this height, or of a divisor of it.
constexpr int decoded_rows = 16;

bool mentions(std::string_view message, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(
      phrases, [&](std::string_view phrase) { return message.find(phrase) != message.npos; });
}

// For these, codecs make up pixels and only warn.
bool means_wrong_pixels(std::string_view warning) {
  return mentions(warning, {"Corrupt JPEG data", "Premature", "read gave", "incorrect data check",
                            "Bad code word", "Line length mismatch"});
}

}  // namespace

template <class... Arguments>
void Decoder::apply(const char* operation, void* input, Arguments... arguments) {
  vips::Image* result = nullptr;
  if (api().vips_call(operation, input, &result, arguments..., nullptr) != 0) {
    report(vips::take_error());
  }
  image_.reset(result);
}

Decoder::Decoder(const FileRange& file, std::string description, Format format, int page)
    : connection_(file, format == Format::jpeg ? jpeg::header_patches(file) : std::vector<Patch>()),
      description_(std::move(description)),
      format_(format) {
  // libjpeg only warns of corrupt data, while libtiff warns of any tag that it does not know.
  const int fail_on = format == Format::jpeg ? vips::fail_on_warning : vips::fail_on_error;
  vips::take_warnings();
  // A null name ends the options: not every loader has pages.
  apply(traits_of(format_).loader, connection_.source().get(), "access", vips::access_sequential,
        "fail_on", fail_on, page > 0 ? "page" : nullptr, page);
  convert_to_kernel_layout();
}

void Decoder::convert_to_kernel_layout() {
  const auto space = [this] { return api().vips_image_get_interpretation(header()); };
  const auto sample = [this] { return api().vips_image_get_format(header()); };
  if (space() == vips::space_cmyk && vips::blob_field(header(), "icc-profile-data")) {
    apply("icc_transform", header(), "srgb", "embedded", 1, "input_profile", "cmyk", "depth",
          sample() == vips::format_uint8 ? 8 : 16);
  } else if (space() == vips::space_lab || space() == vips::space_short_lab) {
    apply("colourspace", header(), vips::space_rgb16);
  }

  layout_ = {.width = api().vips_image_get_width(header()),
             .height = api().vips_image_get_height(header()),
             .channels = api().vips_image_get_bands(header()),
             .is_cmyk = space() == vips::space_cmyk};
  if (sample() == vips::format_uint16) {
    layout_.dtype = Dtype::uint16;
  } else if (sample() == vips::format_float32) {
    layout_.dtype = Dtype::float32;
  } else if (sample() != vips::format_uint8) {
    fail<Error>(
        "{} has signed, 32-bit or complex samples; expected floats, or unsigned integers of "
        "up to 16 bits",
        description_);
  }
  if (layout_.channels > (layout_.is_cmyk ? 5 : 4)) {
    fail<Error>("{} has {} channels; expected grey, RGB or CMYK, with or without alpha",
                description_, layout_.channels);
  }
}

void Decoder::report(const std::string& cause) const {
  connection_.check();
  report_damage(description_, format_, cause);
}

void Decoder::check_warnings() const {
  const std::vector<std::string> warnings = vips::take_warnings();
  // The count of libjpeg's warnings comes first, then their text.
  if (std::ranges::any_of(warnings, means_wrong_pixels)) report(warnings.back());
}

void Decoder::decode(const vips::Rect& area) {
  if (!region_) region_.reset(api().vips_region_new(header()));
  if (!region_ || api().vips_region_prepare(region_.get(), &area) != 0) report(vips::take_error());
  check_warnings();
}

void Decoder::read(std::byte* rows, int count) {
  const std::size_t row_bytes = layout_.row_bytes();
  for (; count > 0; --count, ++next_row_, rows += row_bytes) {
    if (next_row_ % decoded_rows == 0) {
      decode({0, next_row_, layout_.width, std::min(decoded_rows, layout_.height - next_row_)});
    }
    std::memcpy(rows, region_->row(next_row_), row_bytes);
  }
  if (next_row_ == layout_.height && image_) {
    // Damage in a JPEG's last rows is told only as the file is closed.
    region_.reset();
    image_.reset();
    check_warnings();
  }
}

}  // namespace crosswarp::image

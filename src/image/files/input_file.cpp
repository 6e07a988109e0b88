#include "image/files/input_file.hpp"

#include <algorithm>

#include "image/files/orientation.hpp"
#include "image/files/png.hpp"
#include "image/files/tiff.hpp"
#include "image/jpeg/sequential.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::image {
namespace {

// Up to this, libjpeg may hold a progressive image whole, which is faster.
constexpr std::uint64_t max_coefficient_bytes = 32 << 20;

int pages_in(const Decoder& decoder) {
  return vips::integer_field(decoder.header(), "n-pages").value_or(1);
}

// The page to ask libvips for. One that is not there is reported once the header has been read.
int loaded_page(const FileRange& file, Format format, int page) {
  if (page == 0 || format == Format::png) return 0;
  return page < pages_in(Decoder(file, file.description(), format)) ? page : 0;
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path, const Options& options)
    : file_(FileRange::open(path)),
      format_(format_by_content(file_)),
      page_(loaded_page(file_, format_, options.page.value_or(0))),
      header_(file_, file_.description(), format_, page_),
      layout_(header_.layout()) {
  if (layout_.pixels() > options.max_pixels) {
    fail<Error>(
        "{} claims to be {} x {} pixels, but the limit is {} in all\n"
        "  hint: if that is its true size, raise max_pixels (--max-pixels)",
        file_.description(), layout_.width, layout_.height, options.max_pixels);
  }
  int bits = vips::integer_field(header(), "bits-per-sample").value_or(8);
  std::uint32_t pages = pages_in(header_);
  if (format_ == Format::png) {
    const PngHeader png(file_);
    bits = png.bits();
    pages = png.frames;
    is_interlaced_png_ = png.is_interlaced();
    // libvips 8.14 passes over this chunk. It reads the orientation from what is set here.
    if (!png.exif.empty() && !vips::blob_field(header(), "exif-data")) {
      const std::string exif = std::string("Exif\0\0", 6) + png.exif;
      vips::api().vips_image_set_blob_copy(header(), "exif-data", exif.data(), exif.size());
    }
  }
  check_page(options.page, pages);
  if (format_ == Format::tiff) check_tiff_colours(file_, page_);
  if (format_ == Format::jpeg && whole_image_bytes() > max_coefficient_bytes) {
    progression_ = jpeg::read_progression(file_);
  }
  const bool has_palette = vips::integer_field(header(), "palette").has_value();
  if (layout_.channels == 1 && bits < 8 && !has_palette) layout_.grey_bits = bits;
  const int orientation = vips::integer_field(header(), "orientation").value_or(1);
  if (orientation >= 1 && orientation <= 8) orientation_ = orientation;
  if (swaps_axes(orientation_)) std::swap(layout_.width, layout_.height);
}

void InputFile::check_page(std::optional<int> page, std::uint32_t pages) const {
  if (!page && pages > 1) {
    fail(
        "{} has {} pages or frames, and one is processed at a time\n"
        "  hint: choose it with page (--page), counting from 0",
        file_.description(), pages);
  }
  if (page.value_or(0) == page_) return;
  if (format_ == Format::png && pages > 1) {
    fail("{} is an animated PNG, of which only page 0 can be read", file_.description());
  }
  fail("{} has no page {}; its last is page {}", file_.description(), *page, pages - 1);
}

std::string InputFile::png_chunks() const {
  return format_ == Format::png ? lasting_chunks(file_) : "";
}

std::uint64_t InputFile::whole_image_bytes() const {
  if (format_ == Format::webp) return file_.size() + layout_.pixels() * 12;
  if (progression_ || vips::integer_field(header(), "jpeg-multiscan").value_or(0) == 0) return 0;
  return layout_.pixels() * layout_.channels * sizeof(std::int16_t);
}

std::unique_ptr<RowSource> InputFile::open_rows(const std::filesystem::path& scratch_folder,
                                                const StopFlag& stop) const {
  const FileRange file = file_.stopped_by(stop);
  const auto scratch = [&] { return FileRange::scratch(scratch_folder).stopped_by(stop); };
  const Layout& stored_layout = header_.layout();
  std::unique_ptr<RowSource> stored;
  if (is_interlaced_png_) {
    stored = deinterlace(file, stored_layout, scratch());
  } else {
    FileRange sequential = progression_ ? scratch() : file;
    if (progression_) jpeg::write_as_sequential(file, *progression_, sequential);
    auto decoder = std::make_unique<Decoder>(sequential, file.description(), format_, page_);
    if (decoder->layout() != stored_layout) {
      fail<Error>("{} changed while it was being read", file.description());
    }
    stored = std::move(decoder);
  }
  if (orientation_ == 1) return stored;
  return turn_upright(*stored, stored_layout, orientation_, scratch());
}

}  // namespace crosswarp::image

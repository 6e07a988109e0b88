#include "image/vips/encoder.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <mutex>

#include "image/files/png.hpp"
#include "image/vips/connection.hpp"
#include "image/vips/metadata.hpp"
#include "runtime/cpu/worker_pool.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::image {
namespace {

using vips::api;

constexpr int default_quality = 85;
constexpr int default_compression = 6;

// Offsets in a plain TIFF have 32 bits, and compression can add a little.
constexpr std::uint64_t plain_tiff_bytes = 4'000'000'000;

// The pixels of an image that libvips is saving.
class Feeder {
 public:
  Feeder(const Layout& layout, const std::function<Array()>& next_strip)
      : layout_(layout), next_strip_(next_strip) {}

  static int generate(vips::Region* region, void*, void* feeder, void*, int*) {
    return static_cast<Feeder*>(feeder)->fill_in_turn(*region) ? 0 : -1;
  }

  bool has_failed() const { return failure_ != nullptr; }

  void check() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  // libvips hands out strips from the top, but its workers may overtake each other.
  bool fill_in_turn(const vips::Region& region) {
    std::unique_lock lock(mutex_);
    turn_.wait(lock, [&] { return failure_ || region.valid.top <= next_row_; });
    try {
      check();
      fill(region);
    } catch (const std::exception&) {
      failure_ = std::current_exception();
    }
    turn_.notify_all();
    return !failure_;
  }

  void fill(const vips::Region& region) {
    if (region.valid.top != next_row_ || region.valid.width != layout_.width) {
      fail<Error>("this version of libvips asked for an image's rows out of order");
    }
    const std::size_t row_bytes = layout_.row_bytes();
    for (; next_row_ < region.valid.top + region.valid.height; ++next_row_) {
      if (unread_.empty()) {
        strip_.reset();
        strip_ = next_strip_();
        unread_ = {static_cast<const std::byte*>(strip_->data()), strip_->nbytes()};
      }
      std::memcpy(region.row(next_row_), unread_.data(), row_bytes);
      unread_ = unread_.subspan(row_bytes);
    }
  }

  Layout layout_;
  const std::function<Array()>& next_strip_;
  std::mutex mutex_;
  std::condition_variable turn_;
  std::optional<Array> strip_;
  std::span<const std::byte> unread_;
  int next_row_ = 0;
  std::exception_ptr failure_;
};

// The sample format and the colour space.
std::pair<int, int> kind_of(const Layout& layout) {
  const bool colour = layout.has_colour();
  if (layout.dtype == Dtype::uint8) {
    return {vips::format_uint8, colour ? vips::space_rgb : vips::space_grey};
  }
  if (layout.dtype == Dtype::uint16) {
    return {vips::format_uint16, colour ? vips::space_rgb16 : vips::space_grey16};
  }
  return {vips::format_float32, colour ? vips::space_float_rgb : vips::space_grey};
}

// libvips compresses a PNG on one thread. A self-contained one has zlib-ng, which is a few times as
// fast as the system's zlib.
std::size_t png_threads(const Encoding& encoding, const Layout& layout) {
  constexpr std::size_t least_bytes = 2 << 20, most_threads = 12;
  if (encoding.format != Format::png || layout.grey_bits > 0 || encoding.compression == 0 ||
      layout.row_bytes() * layout.height < least_bytes) {
    return 1;
  }
  const std::size_t threads =
      std::min<std::size_t>(cpu::WorkerPool::instance().size(), most_threads);
  return vips::is_self_contained() && threads < 6 ? 1 : threads;
}

// A null name ends the options early.
int save(vips::Image* image, vips::Target* target, const Encoding& encoding, const Layout& layout) {
  const int quality = encoding.quality.value_or(default_quality);
  const int compression = encoding.compression.value_or(default_compression);
  const char* few_bits = layout.grey_bits > 0 ? "bitdepth" : nullptr;
  switch (encoding.format) {
    case Format::png:
      return api().vips_call("pngsave_target", image, target, "compression", compression, few_bits,
                             layout.grey_bits, nullptr);
    case Format::jpeg:
      return api().vips_call("jpegsave_target", image, target, "Q", quality, nullptr);
    case Format::tiff: {
      const bool predicts = compression > 0 && !few_bits && layout.dtype != Dtype::float32;
      return api().vips_call("tiffsave_target", image, target, "compression",
                             compression > 0 ? vips::tiff_deflate : vips::tiff_uncompressed,
                             "level", std::max(compression, 1), "predictor",
                             predicts ? vips::tiff_differences : vips::tiff_no_predictor, "bigtiff",
                             int{layout.row_bytes() * layout.height > plain_tiff_bytes}, few_bits,
                             layout.grey_bits, nullptr);
    }
    case Format::webp:
      if (!encoding.is_lossless) {
        return api().vips_call("webpsave_target", image, target, "Q", quality, nullptr);
      }
      return api().vips_call("webpsave_target", image, target, "lossless", 1,
                             vips::is_at_least(8, 18) ? "exact" : nullptr, 1, nullptr);
  }
  return -1;
}

}  // namespace

std::uint64_t Encoding::whole_image_bytes(const Layout& layout) const {
  if (format != Format::webp) return 0;
  return layout.pixels() * (is_lossless ? 32 : 16);
}

void encode(const FileRange& file, const Encoding& encoding, const Layout& layout,
            vips::Image* original, const std::function<Array()>& next_strip) {
  const vips::Session session;
  const std::size_t threads = png_threads(encoding, layout);
  // With several threads, libvips is stopped once it has written the header and the metadata.
  const std::function<Array()> no_strip = []() -> Array { throw Error("the header is done"); };
  Feeder feeder(layout, threads > 1 ? no_strip : next_strip);
  const vips::Reference<vips::Image> image(api().vips_image_new());
  const auto [sample, space] = kind_of(layout);
  constexpr double usual_pixels_per_mm = 72 / 25.4;
  api().vips_image_init_fields(
      image.get(), layout.width, layout.height, layout.channels, sample, vips::coding_none, space,
      original ? api().vips_image_get_xres(original) : usual_pixels_per_mm,
      original ? api().vips_image_get_yres(original) : usual_pixels_per_mm);
  if (original) copy_metadata(original, image.get());
  // Its workers only copy rows.
  api().vips_image_set_int(image.get(), "concurrency", 1);
  std::string chunks = encoding.png_chunks;
  if (const auto profile = vips::blob_field(image.get(), "icc-profile-data");
      profile && encoding.format == Format::png) {
    chunks.insert(0, profile_chunk(*profile));
    api().vips_image_remove(image.get(), "icc-profile-data");
  }
  const vips::Connection connection(file.part(chunks.size(), 0));
  const vips::Reference<vips::Target> target = connection.target();

  const bool failed = api().vips_image_pipelinev(image.get(), vips::demand_strips, nullptr) != 0 ||
                      api().vips_image_generate(image.get(), nullptr, Feeder::generate, nullptr,
                                                &feeder, nullptr) != 0 ||
                      save(image.get(), target.get(), encoding, layout) != 0;
  const std::string cause = failed ? vips::take_error() : "";
  const bool needs_pixels = threads > 1 && feeder.has_failed();
  if (needs_pixels) api().vips_target_end(target.get());
  connection.check();
  if (needs_pixels) {
    const FileRange& header = connection.file();
    append_png_pixels(header.part(0, PngHeader(header).first_pixels), layout,
                      encoding.compression.value_or(default_compression), threads, next_strip);
  } else {
    feeder.check();
    if (failed) fail<Error>("cannot write {}: {}", file.description(), cause);
  }
  if (!chunks.empty()) insert_chunks(file, chunks);
}

}  // namespace crosswarp::image

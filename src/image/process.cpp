#include <algorithm>
#include <array>
#include <cstdlib>

#include "crosswarp/image.hpp"
#include "image/input.hpp"
#include "image/output.hpp"
#include "runtime/device.hpp"
#include "runtime/fail.hpp"
#include "runtime/launch/placement.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp::image {
namespace {

constexpr int max_radius = 10'000;

// A file's strips stay in the processor's cache on their way from the decoder to the encoder.
constexpr std::size_t file_strip_bytes = 1 << 20;
constexpr std::size_t array_strip_bytes = 16 << 20;

constexpr int tile_rows = 16;

// libvips keeps about so many rows on either side.
constexpr int codec_rows = 400;

void check_range(std::string_view name, std::optional<std::int64_t> value, std::int64_t low,
                 std::int64_t high) {
  if (!value || (*value >= low && *value <= high)) return;
  fail("image: {} must be from {} to {}, but is {}", name, low, high, *value);
}

void check(const Options& options) {
  check_range("radius", options.radius, 0, max_radius);
  check_range("quality", options.quality, 1, 100);
  check_range("compression", options.compression, 0, 9);
  check_range("page", options.page, 0, INT32_MAX);
  check_range("max_pixels", options.max_pixels, 1, INT64_MAX);
  if (options.edge == Edge::wrap) fail("image: edge must be clamp, zero or mirror, but is wrap");
}

bool fits_bits(const Array& grey, int bits) {
  const int step = 255 / ((1 << bits) - 1);
  return std::ranges::all_of(grey.elements<const std::uint8_t>(),
                             [&](std::uint8_t value) { return value % step == 0; });
}

// The output starts as narrow as the input. It cannot be widened midway, so at the first strip that
// needs colour or more bits, the work starts again.
class Job {
 public:
  Job(Input& input, Output& output, std::string_view expression, const Options& options,
      std::size_t strip_bytes)
      : input_(input),
        output_(output),
        expression_(expression),
        options_(options),
        kind_(output.kind_for(input.layout())),
        grey_bits_(output.grey_bits_for(input.layout())) {
    const Layout& layout = input.layout();
    const std::size_t rows = strip_bytes / std::max<std::size_t>(layout.row_bytes(), 1);
    // A strip is no thinner than its halo, so that copying halos stays a small part of the work.
    const int wanted = std::max<std::size_t>(rows, 2 * options.radius + 1);
    strips_ = {layout.height, wanted > tile_rows ? wanted / tile_rows * tile_rows : wanted,
               options.radius};
  }

  void run() {
    while (!attempt()) continue;
    output_.finish();
    report(1);
    output_.commit();
  }

 private:
  bool attempt() {
    const Placement placement(options_.device, std::span(input_.array(), input_.array() ? 1 : 0));
    const PixelKernel kernel(expression_, input_.layout(), kind_, placement.device().name(),
                             options_);
    Layout layout = kernel.output_layout();
    if (layout.channels == 1) layout.grey_bits = grey_bits_;
    check_memory(layout);
    const char* chosen_folder = std::getenv("TMPDIR");
    input_.start(strips_,
                 chosen_folder && *chosen_folder ? chosen_folder : output_.scratch_folder());
    output_.start(layout, input_);
    for (int top = 0; top < layout.height && layout.width > 0; top += strips_.rows) {
      report(static_cast<double>(top) / layout.height);
      const Rows rows = input_.read(top, options_.poll);
      const Array strip = output_.strip(top, strips_.rows_at(top));
      if (!kernel.run(rows, {strip, top})) {
        kind_.colour = Colour::rgb;
        return false;
      }
      if (layout.grey_bits > 0 && !fits_bits(strip, layout.grey_bits)) {
        grey_bits_ = 0;
        return false;
      }
      output_.write(strip);
    }
    return true;
  }

  void check_memory(const Layout& result) const {
    std::uint64_t needed = output_.whole_image_bytes(result, input_);
    if (input_.file()) {
      const std::uint64_t strip_rows = strips_.rows + 2 * strips_.radius;
      const std::uint64_t rows = codec_rows + (StripQueue::capacity + 2) * strip_rows;
      needed += input_.file()->whole_image_bytes() +
                std::min<std::uint64_t>(rows, 4ULL * result.height) *
                    (input_.layout().row_bytes() + result.row_bytes());
    }
    if (needed == 0 || needed <= platform::usable_memory_bytes()) return;
    fail<Error>(
        "an image of {} x {} pixels needs about {} MiB here, but this process may use {} MiB\n"
        "  hint: WebP, progressive JPEG and arrays are held whole; other files need only some rows",
        result.width, result.height, needed >> 20, platform::usable_memory_bytes() >> 20);
  }

  void report(double share) {
    if (options_.poll) options_.poll();
    if (!options_.progress || share <= reported_) return;
    reported_ = share;
    options_.progress(share);
  }

  Input& input_;
  Output& output_;
  std::string_view expression_;
  const Options& options_;
  OutputKind kind_;
  int grey_bits_;
  Strips strips_;
  double reported_ = -1;
};

Array process_to_array(const Image& image, std::optional<Array> result, std::string_view expression,
                       const Options& options) {
  check(options);
  Input input(image, options);
  const std::unique_ptr<Output> output = array_output(result, options);
  if (result) input.keep_apart_from(*result);
  Job(input, *output, expression, options, input.file() ? file_strip_bytes : array_strip_bytes)
      .run();
  return *result;
}

}  // namespace

Channels channels_named(std::string_view name) {
  constexpr std::array<std::string_view, 5> names = {"auto", "grey", "grey-alpha", "rgb", "rgba"};
  const std::string spelling =
      name.starts_with("gray") ? "grey" + std::string(name.substr(4)) : std::string(name);
  const auto* found = std::ranges::find(names, spelling);
  if (found == names.end()) {
    fail("channels must be one of {}, but is '{}'", fmt::join(names, ", "), name);
  }
  return static_cast<Channels>(found - names.begin());
}

void process(const Image& input, const Image& output, std::string_view expression,
             const Options& options) {
  if (const auto* array = std::get_if<Array>(&output)) {
    process_to_array(input, *array, expression, options);
    return;
  }
  check(options);
  Input source(input, options);
  const auto file = file_output(std::get<std::filesystem::path>(output), options);
  Job(source, *file, expression, options, file_strip_bytes).run();
}

Array processed(const Image& input, std::string_view expression, const Options& options) {
  const Array result = process_to_array(input, std::nullopt, expression, options);
  const auto* array = std::get_if<Array>(&input);
  return array && array->dtype() != result.dtype() ? result.astype(array->dtype()) : result;
}

}  // namespace crosswarp::image

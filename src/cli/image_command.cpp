#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <limits>

#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/interrupts.hpp"
#include "cli/numbers.hpp"
#include "cli/progress_bar.hpp"
#include "cli/source.hpp"
#include "crosswarp/image.hpp"

namespace crosswarp::cli {
namespace {

std::string read_expression(const std::string& file) {
  constexpr std::size_t max_bytes = 1 << 20;
  std::ifstream stream(file, std::ios::binary);
  std::string text(max_bytes + 1, '\0');
  stream.read(text.data(), max_bytes + 1);
  if (!stream && !stream.eof()) refuse("cannot read '{}': {}", file, std::strerror(errno));
  text.resize(stream.gcount());
  if (text.size() > max_bytes || text.find('\0') != std::string::npos) {
    refuse("'{}' is not an expression; expected UTF-8 text of at most 1 MiB", file);
  }
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  return text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text;
}

std::string expression_of(const ImageOptions& options) {
  if (options.expression.has_value() == options.expression_file.has_value()) {
    refuse("expected one of --expr and --expr-file, but got {}",
           options.expression ? "both" : "neither");
  }
  return options.expression ? *options.expression : read_expression(*options.expression_file);
}

template <class Count>
std::optional<Count> count_of(std::string_view option, const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  const std::int64_t count = in_context(option, [&] { return parse_count(*text); });
  if (count > std::numeric_limits<Count>::max()) refuse("{}: {} is too large", option, *text);
  return static_cast<Count>(count);
}

image::Options library_options(const ImageOptions& given) {
  image::Options options{.radius = count_of<int>("--radius", given.radius).value_or(0),
                         .edge = edge_named(given.edge),
                         .channels = image::channels_named(given.channels),
                         .quality = count_of<int>("--quality", given.quality),
                         .compression = count_of<int>("--compression", given.compression),
                         .page = count_of<int>("--page", given.page),
                         .device = chosen_device(given.device)};
  options.max_pixels =
      count_of<std::int64_t>("--max-pixels", given.max_pixels).value_or(options.max_pixels);
  for (const std::string& text : given.numbers) {
    const auto assignment = split_assignment(text, "NAME=NUMBER");
    const Scalar number = in_context(text, [&] { return parse_number(assignment.second); });
    const double value = Array::full({1}, number, Dtype::float64).elements<double>()[0];
    if (!options.numbers.emplace(assignment.first, value).second) {
      refuse("{} is given twice", assignment.first);
    }
  }
  return options;
}

}  // namespace

void image_command(const ImageOptions& given) {
  // libvips sizes its buffers by this, though its workers here only copy rows.
  setenv("VIPS_CONCURRENCY", "1", 0);
  const std::string expression = expression_of(given);
  image::Options options = library_options(given);
  const DeferredInterrupts interrupts;
  ProgressBar bar(!given.quiet);
  options.poll = [] {
    if (DeferredInterrupts::is_pending()) throw Error("interrupted");
  };
  options.progress = [&](double share) { bar.show(share); };
  image::process(given.input, given.output, expression, options);
}

}  // namespace crosswarp::cli

#include "image/kernel/pixel_kernel.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <memory>

#include "ops/generated_kernel.hpp"
#include "ops/user_code.hpp"
#include "runtime/device.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::image {
namespace {

constexpr int group_size = 128;
constexpr int warp_size = 32;

// Beyond this, most of a tile is halo, which an expression with few reads would pay for in vain.
constexpr int max_tiled_radius = 32;

// These two have twins in pixel_access.h.
struct Strip {
  std::int32_t width, height, first_input_row, first_output_row, output_rows;
};

enum Finding : std::uint8_t {
  bad_offset,
  has_fractional_offset,
  has_no_value,
  has_colour,
  finding_count
};

int rounded_up(int count, int step) { return (count + step - 1) / step * step; }

// Tiles are wide enough that the warps which read the halo are few.
Tile tile_for(std::string_view device, const Options& options) {
  const Tile direct{group_size, 1};
  if (options.radius == 0 || options.radius > max_tiled_radius) return direct;
  const std::uint64_t room = find_device(device).info().max_shared_bytes;
  for (const Tile tile : {Tile{256, std::max(16, 2 * options.radius)}, Tile{96, 8}}) {
    const std::uint64_t row_bytes =
        rounded_up(tile.width + 2 * options.radius, warp_size) * 4 * sizeof(float);
    if (std::bit_ceil(tile.rows * row_bytes) + (2 * options.radius + 1) * row_bytes <= room)
      return tile;
  }
  return direct;
}

// What follows a block, whose last statement may give no value.
std::string ending_of(const ops::UserCode& code, std::string_view call) {
  if (const ops::Tokens last = code.last_expression(); !last.empty()) {
    const std::string_view text(std::to_address(last.front().text.begin()),
                                std::to_address(last.back().text.end()));
    const bool changes_pixel = ops::UserCode(text).assigns("pixel");
    return changes_pixel ? "return pixel;" : "";
  }
  if (!code.mentions("return")) return code.assigns("pixel") ? "return pixel;" : "";
  return fmt::format("at.findings->has_no_value = 1; return decltype({})();", call);
}

std::string evaluation(std::string_view expression, const Options& options) {
  std::vector<std::string> names = {"pixel", "at", "x", "y", "width", "height"};
  std::string parameters;
  std::string arguments;
  int index = 0;
  for (const auto& [name, value] : options.numbers) {
    if (std::ranges::count(names, name) > 0) {
      fail("image: a number cannot be called '{}', which the expression has already", name);
    }
    names.push_back(name);
    parameters += fmt::format(", float {}", name);
    arguments += fmt::format(", numbers[{}]", index++);
  }
  ops::check_names("image", names);
  const ops::UserCode code(expression);
  const std::string head = fmt::format(
      "auto __expression(float4 pixel, const cw::image::At at, const int x, const int y, "
      "const int width, const int height{})",
      parameters);
  const std::string own_call = fmt::format("__expression({})", fmt::join(names, ", "));
  // Unlike a parameter, this `radius` may size an array, or be hidden by a variable.
  return "constexpr constant int radius = cw::image::reach;\n" +
         code.function(head, names, ending_of(code, own_call)) +
         fmt::format(
             "namespace cw::image {{\n"
             "auto evaluate(At at, int x, int y, Strip strip, constant float* numbers) {{\n"
             "  return __expression(at.read(0, 0), at, x, y, strip.width, strip.height{});\n"
             "}}\n}}\n",
             arguments);
}

std::string settings(const Layout& input, const OutputKind& output, Tile tile,
                     const Options& options) {
  const auto constant = [](std::string_view name, auto value) {
    return fmt::format("constexpr constant auto {} = {};\n", name, value);
  };
  return "namespace cw::image {\n" + constant("reach", options.radius) +
         constant("warps", group_size / warp_size) + constant("tile_width", tile.width) +
         constant("tile_rows", tile.rows) +
         constant("halo_width", rounded_up(tile.width + 2 * options.radius, warp_size)) +
         constant("always_colour", output.colour == Colour::rgb) +
         constant("colour_if_vector", output.colour == Colour::rgb_if_vector) +
         constant("takes_luma", output.colour == Colour::luma) +
         constant("has_alpha", output.has_alpha) +
         constant("flattens", input.has_alpha() && !output.has_alpha) +
         fmt::format(
             "using In = {};\nusing Out = {};\nusing Input = Picture<In, {}, {}, Edge({})>;\n"
             "using At = Neighbours<{}, reach>;\n}}\n",
             ops::metal_type(input.dtype), ops::metal_type(output.dtype), input.channels,
             input.is_cmyk, static_cast<int>(options.edge),
             tile.rows > 1 ? "TileCursor<Input, halo_width>" : "DirectReader<Input>");
}

// An expression with an error has no type, which the code that uses it then complains of.
[[noreturn]] void report_first_cause(std::string_view errors) {
  const std::size_t check = errors.find("the expression must give a float");
  if (check == errors.npos) throw CompileError(std::string(errors));
  const std::string_view earlier = errors.substr(0, errors.rfind('\n', check) + 1);
  if (earlier.find("error: ") != earlier.npos) {
    throw CompileError(std::string(earlier.substr(0, earlier.size() - 1)));
  }
  fail<CompileError>("<expression>:1:1: error: {}",
                     errors.substr(check, errors.find('\n', check) - check));
}

Kernel kernel_of(const std::string& definitions, Tile tile) try {
  return ops::generated_kernel(ops::KernelKey("image", definitions), [&] {
    const char* file = tile.rows > 1 ? "tiled_pixels.metal" : "direct_pixels.metal";
    return ops::GeneratedSource{
        fmt::format("#include \"pixel_access.h\"\nusing namespace metal;\n{}#include \"{}\"\n",
                    definitions, file),
        "image"};
  });
} catch (const CompileError& error) {
  report_first_cause(error.what());
}

Array numbers_of(const Options& options) {
  std::vector<float> numbers;
  for (const auto& [name, value] : options.numbers) {
    if (std::isfinite(value) && std::abs(value) > std::numeric_limits<float>::max()) {
      fail("image: the number '{}' is {}, which does not fit a float", name, value);
    }
    numbers.push_back(static_cast<float>(value));
  }
  return Array::copy_of(numbers);
}

[[noreturn]] void report_offset(std::uint32_t packed, int radius) {
  const int dx = static_cast<std::int16_t>(packed >> 16);
  const int dy = static_cast<std::int16_t>(packed);
  fail<KernelFault>(
      "the expression read at({}, {}), but the radius is {}\n"
      "  hint: set the radius to the farthest offset on either axis, here {} or more",
      dx, dy, radius, std::max(std::abs(dx), std::abs(dy)));
}

}  // namespace

PixelKernel::PixelKernel(std::string_view expression, const Layout& input, const OutputKind& output,
                         std::string_view device, const Options& options)
    : options_(options),
      tile_(tile_for(device, options)),
      kernel_(kernel_of(settings(input, output, tile_, options) + evaluation(expression, options),
                        tile_)),
      numbers_(numbers_of(options)) {
  const std::uint64_t pixel_bytes = kernel_.info(device).parameters[0].element_bytes;
  output_ = {input.width, input.height, static_cast<int>(pixel_bytes / size_of(output.dtype)),
             output.dtype};
}

bool PixelKernel::run(const Rows& input, const Rows& output) const {
  const int rows = static_cast<int>(output.pixels.shape()[0]);
  const Strip strip{output_.width, output_.height, input.first, output.first, rows};
  std::array<std::uint32_t, finding_count> findings{};
  kernel_({output.pixels, input.pixels, Argument::Bytes(std::as_bytes(std::span(&strip, 1))),
           numbers_, Array::view(findings)},
          {.groups = Size3((output_.width - 1) / tile_.width + 1, (rows - 1) / tile_.rows + 1),
           .group_size = group_size,
           .device = options_.device,
           .poll = options_.poll,
           .print = options_.print});
  if (findings[bad_offset] != 0) report_offset(findings[bad_offset], options_.radius);
  if (findings[has_fractional_offset] != 0) {
    fail<KernelFault>(
        "the expression called at() with an offset that is not a whole number\n"
        "  hint: round it, or mix the pixels on either side");
  }
  if (findings[has_no_value] != 0) {
    fail<KernelFault>(
        "for some pixels, the block ended with no value\n  hint: end it with `return pixel;` or "
        "the like");
  }
  return findings[has_colour] == 0;
}

}  // namespace crosswarp::image

// Runs a Metal expression on each pixel of an image, strip by strip. See docs/images.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "crosswarp/array.hpp"
#include "crosswarp/export.hpp"
#include "crosswarp/operations.hpp"

namespace crosswarp::image {

/// A PNG, JPEG, TIFF or WebP file, or an array of shape (height, width) or (height, width, 1 to 4)
/// that holds uint8, uint16 or floats.
using Image = std::variant<std::filesystem::path, Array>;

enum class Channels : std::uint8_t { automatic, grey, grey_alpha, rgb, rgba };

/// Takes "auto", "grey", "grey-alpha", "rgb" or "rgba". Throws LaunchError for any other text.
CROSSWARP_API Channels channels_named(std::string_view name);

struct Options {
  int radius = 0;                           ///< The farthest that `at` reaches on either axis.
  Edge edge = Edge::clamp;                  ///< Any but `wrap`.
  std::map<std::string, double> numbers{};  ///< Floats that the expression may name.
  Channels channels = Channels::automatic;  ///< Of the output.
  std::optional<int> quality{};             ///< 1 to 100, for JPEG and lossy WebP.
  std::optional<int> compression{};         ///< 0 to 9, for PNG and TIFF.
  std::optional<int> page{};                ///< From 0. A file of several pages or frames needs it.
  std::int64_t max_pixels = 2'000'000'000;  ///< A file that claims more is refused.
  std::string device{};                     ///< As in `LaunchOptions`.

  /// Takes the share that is done, which rises to 1. If it throws, the work stops.
  std::function<void(double)> progress{};

  /// Called about every 20 ms. If it throws, the work stops. Both run on the calling thread.
  std::function<void()> poll{};

  std::function<void(std::string_view)> print{};  ///< As in `LaunchOptions`.
};

/// The expression sees `pixel` and `at(dx, dy)`, float4 RGBA from 0 to 1, and the ints `x`, `y`,
/// `width`, `height` and `radius`. An output file is replaced only if all goes well.
/// A file that is damaged, too large or cannot be written to its end is a plain Error.
CROSSWARP_API void process(const Image& input, const Image& output, std::string_view expression,
                           const Options& options = {});

/// The same, into a new array of the input's dtype.
CROSSWARP_API Array processed(const Image& input, std::string_view expression,
                              const Options& options = {});

}  // namespace crosswarp::image

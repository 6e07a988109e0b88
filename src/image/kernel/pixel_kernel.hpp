// The kernel of one expression, for one kind of input and of output.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "crosswarp/image.hpp"
#include "crosswarp/kernel.hpp"
#include "image/layout.hpp"

namespace crosswarp::image {

enum class Colour : std::uint8_t {
  rgb,
  rgb_if_vector,  ///< Grey if the expression gives one number.
  luma,
  expected_grey,  ///< Colour is found, and not stored.
};

struct OutputKind {
  Dtype dtype = Dtype::uint8;
  Colour colour = Colour::rgb;
  bool has_alpha = false;
};

/// Row-contiguous rows of an image, from `first` on.
struct Rows {
  Array pixels;
  int first = 0;
};

/// The pixels of one group of threads.
struct Tile {
  int width, rows;
};

class PixelKernel {
 public:
  PixelKernel(std::string_view expression, const Layout& input, const OutputKind& output,
              std::string_view device, const Options& options);

  const Layout& output_layout() const { return output_; }

  /// Fills `output`, from an `input` that has its rows and `radius` more on either side. False if
  /// grey was expected and there is colour. Throws KernelFault for a wrong `at`.
  bool run(const Rows& input, const Rows& output) const;

 private:
  const Options& options_;
  Tile tile_;
  Kernel kernel_;
  Array numbers_;
  Layout output_;
};

}  // namespace crosswarp::image

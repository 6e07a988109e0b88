// Where the kernel's input comes from: a file, through a decoding thread, or an array.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "crosswarp/image.hpp"
#include "image/files/input_file.hpp"
#include "image/kernel/pixel_kernel.hpp"
#include "image/stage.hpp"

namespace crosswarp::image {

/// How an image is cut into strips.
struct Strips {
  int height = 0;  ///< Of the image.
  int rows = 1;
  int radius = 0;

  int rows_at(int top) const { return std::min(rows, height - top); }

  /// The rows that the strip at `top` reads: the first, and the one after the last.
  int halo_start(int top) const { return std::max(top - radius, 0); }
  int halo_end(int top) const { return top + std::min(rows + radius, height - top); }
};

/// Throws LaunchError unless the array is an image. `role` is "input" or "output".
Layout layout_of(const Array& array, std::string_view role);

/// A view of some rows of a row-contiguous array.
Array rows_of(const Array& array, int first, int count);

class Input {
 public:
  Input(const Image& image, const Options& options);

  const Layout& layout() const { return layout_; }

  /// One of these two is null.
  const std::shared_ptr<const InputFile>& file() const { return file_; }
  const Array* array() const { return array_ ? &*array_ : nullptr; }

  /// Makes an array safe from writes to `output`.
  void keep_apart_from(const Array& output);

  /// Starts, or starts again, from the top.
  void start(const Strips& strips, const std::filesystem::path& scratch_folder);

  /// The next strip, which is at `top`, with its halo.
  Rows read(int top, const Poll& poll);

 private:
  Layout layout_;
  std::shared_ptr<const InputFile> file_;
  std::optional<Array> array_;
  Strips strips_;
  std::optional<Stage> decoding_;
};

}  // namespace crosswarp::image

// Where the kernel's results go: a file, through an encoding thread, or an array.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "crosswarp/image.hpp"
#include "image/input.hpp"

namespace crosswarp::image {

class Output {
 public:
  virtual ~Output() = default;

  /// What the kernel is to make of this input. Throws if the output cannot hold the image.
  virtual OutputKind kind_for(const Layout& input) const = 0;

  /// The bits of grey that can be kept, or 0.
  virtual int grey_bits_for(const Layout& /*input*/) const { return 0; }

  /// Memory beyond that for strips.
  virtual std::uint64_t whole_image_bytes(const Layout& layout, const Input& input) const = 0;

  /// Where spilled data goes, unless TMPDIR says otherwise.
  virtual std::filesystem::path scratch_folder() const = 0;

  /// Starts, or starts again, from the top.
  virtual void start(const Layout& layout, const Input& input) = 0;

  /// The place for a strip, which `write` then takes.
  virtual Array strip(int top, int rows) = 0;
  virtual void write(const Array& /*strip*/) {}

  /// Waits until only `commit` is left to do.
  virtual void finish() {}
  virtual void commit() = 0;
};

std::unique_ptr<Output> file_output(const std::filesystem::path& path, const Options& options);

/// Fills `array` or, if it is empty, puts a new one there.
std::unique_ptr<Output> array_output(std::optional<Array>& array, const Options& options);

}  // namespace crosswarp::image

#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "crosswarp/image.hpp"
#include "image/files/file_range.hpp"
#include "image/files/format.hpp"
#include "image/jpeg/scans.hpp"
#include "image/layout.hpp"
#include "image/vips/decoder.hpp"

namespace crosswarp::image {

/// An image file as it is shown: upright, and with one page. Making one reads only its header.
class InputFile {
 public:
  InputFile(const std::filesystem::path& path, const Options& options);

  const Layout& layout() const { return layout_; }
  bool is_lossless() const { return image::is_lossless(file_, format_); }

  /// Holds the metadata.
  vips::Image* header() const { return header_.header(); }

  /// The chunks that a PNG made from this file is to have too.
  std::string png_chunks() const;

  /// What its codec needs because it holds the whole image, or 0.
  std::uint64_t whole_image_bytes() const;

  /// May be called again, from any thread. What cannot be streamed is spilled to `scratch_folder`.
  std::unique_ptr<RowSource> open_rows(const std::filesystem::path& scratch_folder,
                                       const StopFlag& stop) const;

 private:
  void check_page(std::optional<int> page, std::uint32_t pages) const;

  FileRange file_;
  Format format_;
  int page_;
  Decoder header_;
  Layout layout_;
  int orientation_ = 1;
  bool is_interlaced_png_ = false;
  std::optional<jpeg::Progression> progression_;  ///< If it is to be rewritten as sequential.
};

}  // namespace crosswarp::image

#pragma once

#include <string>

#include "image/files/file_range.hpp"
#include "image/files/format.hpp"
#include "image/layout.hpp"
#include "image/vips/connection.hpp"
#include "image/vips/library.hpp"

namespace crosswarp::image {

/// A file's rows as they are stored, as grey, RGB, or CMYK that has no profile.
/// Making one reads only the header. Damage is an Error.
class Decoder final : public RowSource {
 public:
  /// `description` is what a message about damage calls the file.
  Decoder(const FileRange& file, std::string description, Format format, int page = 0);

  const Layout& layout() const { return layout_; }

  /// Holds the metadata, until the last row has been read.
  vips::Image* header() const { return image_.get(); }

  void read(std::byte* rows, int count) override;

 private:
  void convert_to_kernel_layout();
  void decode(const vips::Rect& area);
  void check_warnings() const;
  [[noreturn]] void report(const std::string& cause) const;

  template <class... Arguments>
  void apply(const char* operation, void* input, Arguments... arguments);

  vips::Session session_;
  vips::Connection connection_;
  std::string description_;
  Format format_;
  Layout layout_;
  vips::Reference<vips::Image> image_;
  vips::Reference<vips::Region> region_;
  int next_row_ = 0;
};

}  // namespace crosswarp::image

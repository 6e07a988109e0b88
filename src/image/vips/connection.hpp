// Lets libvips read or write a file that we have opened. It never sees a name, so it finds no
// options in one, and we learn of every failure and its cause, which it does not always pass on.
#pragma once

#include <exception>
#include <memory>
#include <vector>

#include "image/files/file_range.hpp"
#include "image/vips/library.hpp"

namespace crosswarp::image::vips {

class Connection {
 public:
  explicit Connection(FileRange file, std::vector<Patch> patches = {});

  Reference<Source> source() const;
  Reference<Target> target() const;

  /// With all that has been written.
  const FileRange& file() const;

  /// Throws what a read or a write has thrown, if any has.
  void check() const;

  struct State;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace crosswarp::image::vips

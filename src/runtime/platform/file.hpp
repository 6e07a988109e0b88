#pragma once

#include <unistd.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace crosswarp::platform {

/// Owns a file descriptor. After a failure, `errno` has the cause.
class File {
 public:
  explicit File(int descriptor = -1) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~File() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  explicit operator bool() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }

  /// Everything up to the end, unless that is more than `max_bytes`.
  std::optional<std::string> read_all(std::size_t max_bytes) const;
  bool write_all(std::string_view bytes) const;

 private:
  int descriptor_;
};

}  // namespace crosswarp::platform

#include "runtime/platform/file.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

namespace crosswarp::platform {

std::optional<std::string> File::read_all(std::size_t max_bytes) const {
  struct stat status{};
  if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) return std::nullopt;
  std::string bytes;
  std::size_t filled = 0;
  // The size is only a first guess: pipes have none.
  std::size_t room = static_cast<std::size_t>(status.st_size) + 1;
  while (room <= max_bytes + 1) {
    bytes.resize(room);
    const ssize_t count = read(descriptor_, bytes.data() + filled, room - filled);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return std::nullopt;
    if (count == 0) {
      bytes.resize(filled);
      return bytes;
    }
    filled += count;
    if (filled == room) room = std::max(room + 1, std::min(2 * room + 4096, max_bytes + 1));
  }
  errno = EFBIG;
  return std::nullopt;
}

bool File::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

}  // namespace crosswarp::platform

#include "image/files/file_range.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <random>

#include "runtime/fail.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp::image {
namespace {

namespace fs = std::filesystem;

std::string quoted(const fs::path& path) { return fmt::format("'{}'", path.string()); }

template <class Exception>
[[noreturn]] void cannot(std::string_view verb, std::string_view description, int error = errno) {
  fail<Exception>("cannot {} {}: {}", verb, description, std::strerror(error));
}

void check_name(const fs::path& path) {
  if (path.native().find('\0') != std::string::npos) fail("a file's name cannot hold a NUL");
}

fs::path hidden_name(const fs::path& folder) {
  return folder / fmt::format(".crosswarp-{}-{:08x}.part", getpid(), std::random_device()());
}

// Where the file system allows, the file has no name yet, so that even SIGKILL leaves nothing.
platform::File create(const fs::path& name, mode_t mode, const std::string& description) {
  if (platform::File unnamed = platform::create_unnamed_file(name.parent_path(), mode)) {
    return unnamed;
  }
  platform::File named(open(name.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode));
  if (!named) cannot<LaunchError>("write", description);
  return named;
}

// The file to replace, with links followed, even to a file that does not exist yet.
fs::path writable_place(const fs::path& path) {
  check_name(path);
  struct stat status{};
  if (stat(path.c_str(), &status) == 0) {
    if (!S_ISREG(status.st_mode)) fail("cannot write {}: it is not a regular file", quoted(path));
    if (access(path.c_str(), W_OK) != 0) cannot<LaunchError>("write", quoted(path));
  } else if (const int error = errno; error != ENOENT) {
    cannot<LaunchError>("write", quoted(path), error);
  }
  fs::path place = fs::absolute(path);
  while (fs::is_symlink(place)) place = place.parent_path() / fs::read_symlink(place);
  return place;
}

// A private file's new contents are private from the start.
mode_t mode_for(const fs::path& place) {
  struct stat old{};
  return stat(place.c_str(), &old) == 0 ? old.st_mode & 0777 : 0666;
}

}  // namespace

FileRange FileRange::open(const fs::path& path) {
  check_name(path);
  const std::string description = quoted(path);
  // Without O_NONBLOCK, opening a pipe would wait for its writer.
  platform::File file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.descriptor(), &status) != 0) cannot<LaunchError>("read", description);
  if (S_ISDIR(status.st_mode)) cannot<LaunchError>("read", description, EISDIR);
  if (!S_ISREG(status.st_mode)) {
    fail("cannot read {}: it is a pipe or a device; save the image to a file first", description);
  }
  return {std::move(file), description, static_cast<std::uint64_t>(status.st_size)};
}

FileRange FileRange::scratch(const fs::path& folder) {
  const std::string description =
      fmt::format("a temporary file in {} (TMPDIR chooses the folder)", quoted(folder));
  const fs::path name = hidden_name(folder);
  platform::File file = create(name, 0600, description);
  unlink(name.c_str());
  return {std::move(file), description};
}

FileRange::FileRange(platform::File file, std::string description, std::uint64_t size)
    : file_(std::make_shared<platform::File>(std::move(file))),
      description_(std::move(description)),
      size_(size) {}

FileRange FileRange::part(std::uint64_t offset, std::uint64_t size) const {
  FileRange range = *this;
  range.start_ += offset;
  range.size_ = size;
  return range;
}

FileRange FileRange::stopped_by(StopFlag stop) const {
  FileRange range = *this;
  range.stop_ = std::move(stop);
  return range;
}

void FileRange::check_not_stopped() const {
  if (stop_ && *stop_) cannot<Error>("use", description_, ECANCELED);
}

std::size_t FileRange::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  check_not_stopped();
  const std::size_t wanted = std::min<std::uint64_t>(bytes.size(), size_ - std::min(offset, size_));
  std::size_t done = 0;
  while (done < wanted) {
    const ssize_t count = pread(descriptor(), &bytes[done], wanted - done, start_ + offset + done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) cannot<Error>("read", description_);
    done += std::max<ssize_t>(count, 0);
  }
  return done;
}

std::string FileRange::read(std::uint64_t offset, std::size_t count) const {
  std::string bytes(std::min<std::uint64_t>(count, size_), '\0');
  bytes.resize(read(offset, std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

void FileRange::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  check_not_stopped();
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor(), bytes.data(), bytes.size(), start_ + offset);
    if (count < 0 && errno != EINTR) cannot<Error>("write", description_);
    if (count < 0) continue;
    bytes = bytes.subspan(count);
    offset += count;
  }
  size_ = std::max(size_, offset);
}

Replacement::Replacement(const fs::path& path)
    : place_(writable_place(path)),
      temporary_(hidden_name(folder())),
      file_(create(temporary_, mode_for(place_), quoted(path)), quoted(path)) {}

Replacement::~Replacement() { unlink(temporary_.c_str()); }

void Replacement::commit() {
  const int descriptor = file_.descriptor();
  const auto require = [&](bool success) {
    if (!success) cannot<Error>("write", file_.description());
  };
  if (struct stat old{}; stat(place_.c_str(), &old) == 0) {
    // Not every user may give a file away, and not every file system has permissions.
    [[maybe_unused]] const int refused = fchown(descriptor, old.st_uid, old.st_gid);
    fchmod(descriptor, old.st_mode & 0777);
    // The old file goes only once the new one is safe.
    require(fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP);
  }
  // Network file systems report a full disk only when a descriptor is closed.
  require(close(dup(descriptor)) == 0);
  require(access(temporary_.c_str(), F_OK) == 0 || platform::name_file(descriptor, temporary_));
  require(rename(temporary_.c_str(), place_.c_str()) == 0);
}

fs::path lasting_copy_in_memory(const fs::path& file) {
  const FileRange original = FileRange::open(file);
  const int descriptor = platform::create_lasting_file();
  FileRange copy(platform::File(dup(descriptor)), "a copy of " + original.description());
  copy.append(original.read(0, original.size()));
  return platform::path_of_descriptor(descriptor);
}

}  // namespace crosswarp::image

// The files that an image is read from, spilled to and written to. Failures throw Error.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "runtime/platform/file.hpp"

namespace crosswarp::image {

/// Set when the work has been given up. Reads and writes then fail, which stops any codec.
using StopFlag = std::shared_ptr<std::atomic<bool>>;

/// The bytes from `start` to `end` are to be read as `value`.
struct Patch {
  std::uint64_t start, end;
  std::uint8_t value;
};

/// Some bytes of an open file. Copies share the file, and may be read by several threads.
class FileRange {
 public:
  /// Throws LaunchError unless the path names a regular file that can be read.
  static FileRange open(const std::filesystem::path& path);

  /// An empty file with no name.
  static FileRange scratch(const std::filesystem::path& folder);

  /// `description` is what messages call the file.
  FileRange(platform::File file, std::string description, std::uint64_t size = 0);

  FileRange part(std::uint64_t offset, std::uint64_t size) const;
  FileRange stopped_by(StopFlag stop) const;

  const std::string& description() const { return description_; }
  int descriptor() const { return file_->descriptor(); }
  std::uint64_t size() const { return size_; }

  /// These two read less only at the end.
  std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) const;
  std::string read(std::uint64_t offset, std::size_t count) const;

  void write(std::uint64_t offset, std::span<const std::byte> bytes);
  void append(std::span<const std::byte> bytes) { write(size_, bytes); }
  void append(std::string_view bytes) { append(std::as_bytes(std::span(bytes))); }

 private:
  void check_not_stopped() const;

  std::shared_ptr<const platform::File> file_;
  std::string description_;
  std::uint64_t start_ = 0;
  std::uint64_t size_;
  StopFlag stop_;
};

/// A new file that takes the place of `path` on `commit`, and otherwise leaves no trace.
class Replacement {
 public:
  /// Throws LaunchError if the place cannot be written.
  explicit Replacement(const std::filesystem::path& path);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  const FileRange& file() const { return file_; }
  std::filesystem::path folder() const { return place_.parent_path(); }
  void commit();

 private:
  std::filesystem::path place_;
  std::filesystem::path temporary_;
  FileRange file_;
};

/// A path of this process only, for a copy that lasts as long as it does.
std::filesystem::path lasting_copy_in_memory(const std::filesystem::path& file);

}  // namespace crosswarp::image

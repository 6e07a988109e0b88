#include "compiler/front/file_system.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/xxhash.h>

#include "compiler/embedded_files.hpp"
#include "compiler/front/limits.hpp"
#include "compiler/ir/refusal.hpp"

namespace crosswarp::front {
namespace {

namespace fs = llvm::sys::fs;
namespace vfs = llvm::vfs;

std::optional<std::string_view> embedded_file(llvm::StringRef path) {
  for (const EmbeddedFile& file : embedded_files()) {
    if (llvm::StringRef(file.path) == path) return file.contents;
  }
  return std::nullopt;
}

std::optional<std::string_view> stand_in_for(llvm::StringRef header) {
  for (const llvm::StringRef line : llvm::split(*embedded_file("cuda/stand_ins.txt"), '\n')) {
    const auto [patterns, file] = line.split('#').first.split(" -> ");
    for (const llvm::StringRef pattern : llvm::split(patterns, ' ')) {
      if (pattern.empty() ||
          !llvm::cantFail(llvm::GlobPattern::create(pattern, /*MaxSubPatterns=*/64)).match(header))
        continue;
      return file.empty() ? "" : embedded_file(file);
    }
  }
  return std::nullopt;
}

class FileInMemory final : public vfs::File {
 public:
  FileInMemory(vfs::Status status, std::string_view contents)
      : status_(std::move(status)), contents_(contents) {}

  llvm::ErrorOr<vfs::Status> status() override { return status_; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine&, std::int64_t,
                                                               bool, bool) override {
    return llvm::MemoryBuffer::getMemBuffer(contents_, status_.getName());
  }
  std::error_code close() override { return {}; }

 private:
  vfs::Status status_;
  std::string_view contents_;
};

class KernelFileSystem final : public vfs::ProxyFileSystem {
 public:
  KernelFileSystem(const std::optional<Headers>& carried, FilesRead& files)
      : ProxyFileSystem(vfs::getRealFileSystem()), carried_(carried), files_(files) {}

  // Clang does not look for a file in a folder that is missing. Claiming that every folder exists
  // makes it ask, so that the file is recorded as a dependency.
  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& name) override {
    const std::string path = name.str();
    if (is_on_disk(path) && !fs::is_regular_file(path)) {
      return status_of(path, fs::file_type::directory_file, 0);
    }
    const auto contents = read(path);
    if (!contents) return status_of(path, fs::file_type::directory_file, 0);
    return status_of(path, fs::file_type::regular_file, contents->size());
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& name) override {
    const std::string path = name.str();
    const auto contents = read(path);
    if (!contents) return contents.getError();
    return std::make_unique<FileInMemory>(
        status_of(path, fs::file_type::regular_file, contents->size()), *contents);
  }

 private:
  bool is_on_disk(llvm::StringRef path) const {
    return !carried_ && !path.starts_with(ir::library_root);
  }

  vfs::Status status_of(llvm::StringRef path, fs::file_type type, std::uint64_t size) const {
    // The identity is what `#pragma once` goes by, so it must be the same by every path to a file.
    llvm::SmallString<256> plain(path);
    llvm::sys::path::remove_dots(plain, /*remove_dot_dot=*/true);
    fs::UniqueID identity(0, llvm::xxh3_64bits(plain.str()));
    if (fs::UniqueID real; is_on_disk(path) && !fs::getUniqueID(path, real)) identity = real;
    return {path, identity, {}, 0, 0, size, type, fs::all_read};
  }

  llvm::ErrorOr<std::string_view> read(const std::string& path) {
    if (llvm::StringRef below = path; below.consume_front(ir::library_root)) {
      if (const auto contents = embedded_file(below)) return *contents;
      const auto stand_in =
          below.consume_front(stand_in_folder) ? stand_in_for(below) : std::nullopt;
      if (stand_in) return *stand_in;
      return std::errc::no_such_file_or_directory;
    }
    if (carried_) {
      const auto found = carried_->find(path);
      if (found == carried_->end()) return std::errc::no_such_file_or_directory;
      return without_byte_order_mark(found->second);
    }
    const auto [entry, is_new] = files_.try_emplace(path);
    // Devices and pipes count as missing: reading one might never end.
    if (fs::file_status found; is_new && !fs::status(path, found) && fs::is_regular_file(found)) {
      if (found.getSize() > max_file_bytes) return std::errc::file_too_large;
      const auto buffer = llvm::MemoryBuffer::getFile(path, false, false, /*IsVolatile=*/true);
      if (!buffer) return buffer.getError();
      entry->second = (*buffer)->getBuffer();
    }
    if (!entry->second) return std::errc::no_such_file_or_directory;
    return without_byte_order_mark(*entry->second);
  }

  const std::optional<Headers>& carried_;
  FilesRead& files_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> make_file_system(const Source& source, FilesRead& files) {
  return llvm::makeIntrusiveRefCnt<KernelFileSystem>(source.headers, files);
}

std::vector<Dependency> dependencies_of(const FilesRead& files) {
  std::vector<Dependency> dependencies;
  for (const auto& [path, contents] : files) {
    dependencies.push_back({path, std::nullopt});
    if (!contents) continue;
    const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(*contents));
    dependencies.back().contents = Digest{hash.low64, hash.high64};
  }
  return dependencies;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

}  // namespace crosswarp::front

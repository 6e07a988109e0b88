#include "compiler/metal/file_system.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/xxhash.h>

#include "compiler/embedded_files.hpp"
#include "compiler/ir/refusal.hpp"
#include "compiler/metal/limits.hpp"

namespace crosswarp::metal {
namespace {

namespace fs = llvm::sys::fs;
namespace vfs = llvm::vfs;

vfs::Status status_of(llvm::StringRef path, fs::file_type type, std::uint64_t size) {
  // The identity is what `#pragma once` goes by, so it must be the same by every path to a file.
  fs::UniqueID identity(0, llvm::xxh3_64bits(path));
  if (!path.starts_with(ir::library_root)) (void)fs::getUniqueID(path, identity);
  return {path, identity, {}, 0, 0, size, type, fs::all_read};
}

class FileInMemory final : public vfs::File {
 public:
  FileInMemory(std::string path, std::string_view contents)
      : path_(std::move(path)), contents_(contents) {}

  llvm::ErrorOr<vfs::Status> status() override {
    return status_of(path_, fs::file_type::regular_file, contents_.size());
  }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine&, std::int64_t,
                                                               bool, bool) override {
    return llvm::MemoryBuffer::getMemBuffer(contents_, path_);
  }
  std::error_code close() override { return {}; }

 private:
  std::string path_;
  std::string_view contents_;
};

class KernelFileSystem final : public vfs::ProxyFileSystem {
 public:
  explicit KernelFileSystem(FilesRead& files)
      : ProxyFileSystem(vfs::getRealFileSystem()), files_(files) {}

  // Clang does not look for a file in a folder that is missing. Claiming that every folder exists
  // makes it ask, so that the file is recorded as a dependency.
  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& name) override {
    const std::string path = name.str();
    if (!path.starts_with(ir::library_root) && !fs::is_regular_file(path)) {
      return status_of(path, fs::file_type::directory_file, 0);
    }
    const auto contents = read(path);
    if (!contents) return status_of(path, fs::file_type::directory_file, 0);
    return status_of(path, fs::file_type::regular_file, contents->size());
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& name) override {
    std::string path = name.str();
    const auto contents = read(path);
    if (!contents) return contents.getError();
    return std::make_unique<FileInMemory>(std::move(path), *contents);
  }

 private:
  llvm::ErrorOr<std::string_view> read(const std::string& path) {
    if (llvm::StringRef below = path; below.consume_front(ir::library_root)) {
      for (const EmbeddedFile& file : embedded_files()) {
        if (llvm::StringRef(file.path) == below) return file.contents;
      }
      return std::errc::no_such_file_or_directory;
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

  FilesRead& files_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> make_file_system(FilesRead& files) {
  return llvm::makeIntrusiveRefCnt<KernelFileSystem>(files);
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

}  // namespace crosswarp::metal

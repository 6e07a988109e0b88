#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/source.hpp"

namespace llvm::vfs {
class FileSystem;
}

namespace crosswarp::front {

/// The contents of each of the user's files that was looked for; none if it was not there.
using FilesRead = std::map<std::string, std::optional<std::string>>;

/// A folder of the library that holds the headers which cuda/stand_ins.txt lists.
inline constexpr const char* stand_in_folder = "stand_ins/";

/// What Clang sees: the embedded files under `ir::library_root`, and elsewhere the user's regular
/// files. Each of those is read once, into `files`, so all passes over a source see the same text.
/// A source that carries its headers sees those in place of the disk.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> make_file_system(const Source& source,
                                                                 FilesRead& files);

std::vector<Dependency> dependencies_of(const FilesRead& files);

std::string_view without_byte_order_mark(std::string_view text);

}  // namespace crosswarp::front

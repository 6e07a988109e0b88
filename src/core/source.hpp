// What a front end takes and gives.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/lowered_kernel.hpp"
#include "crosswarp/compile_options.hpp"

namespace crosswarp {

/// The contents of files, by the paths under which they are looked for.
using Headers = std::map<std::string, std::string>;

struct Source {
  std::string text;
  std::string name;        ///< What messages call it: the user's own path, or "<source>".
  std::string directory;   ///< Absolute. Searched first for quoted includes; empty for none.
  CompileOptions options;  ///< With absolute `include_dirs`.
  std::optional<Headers> headers{};  ///< If given, these are the only files: the disk is not read.
  bool allows_double = false;  ///< Metal gets `double`, for the array operations' own kernels.
};

/// XXH3's 128-bit hash: the low half, then the high half.
using Digest = std::array<std::uint64_t, 2>;

/// A file that the front end looked for. A result holds for as long as all of these do.
struct Dependency {
  std::string path;
  std::optional<Digest> contents;  ///< None if there was no such file.
};

struct FrontEndResult {
  std::vector<std::string> kernel_names;
  std::vector<Dependency> dependencies;
  std::vector<LoweredKernel> kernels;  ///< Those that were lowered, in no particular order.
  std::vector<Variable> variables{};   ///< Those at namespace scope, when listing.
};

}  // namespace crosswarp

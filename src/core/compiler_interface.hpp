// What the runtime asks of the compiler library, which it loads on the first cache miss.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/cpu_abi.hpp"
#include "core/lowered_kernel.hpp"
#include "crosswarp/module.hpp"

namespace crosswarp {

/// The contents of files, by the paths under which they are looked for.
using Headers = std::map<std::string, std::string>;

struct Source {
  std::string text;
  std::string name;        ///< What messages call it: the user's own path, or "<source>".
  std::string directory;   ///< Absolute. Searched first for quoted includes; empty for none.
  CompileOptions options;  ///< With absolute `include_dirs`.
  std::optional<Headers> headers{};  ///< If given, these are the only files: the disk is not read.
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
};

/// Safe to call from many threads. Every failure, our own bugs included, is a CompileError.
class Compiler {
 public:
  /// Lowers the kernel `wanted`, giving it that name, unless the file has no such kernel. With an
  /// empty `wanted` it lists the kernels, and lowers them too where that is cheap.
  virtual FrontEndResult lower(const Source& source, const std::string& wanted) const = 0;

  virtual cpu::Image cpu_image(const LoweredKernel& kernel, const cpu::Variant& variant) const = 0;
  virtual std::string cpu_listing(const LoweredKernel& kernel, const cpu::Variant& variant,
                                  CodeFormat format) const = 0;

 protected:
  ~Compiler() = default;
};

}  // namespace crosswarp

/// The compiler library's entry point.
extern "C" CROSSWARP_API const crosswarp::Compiler* crosswarp_compiler();

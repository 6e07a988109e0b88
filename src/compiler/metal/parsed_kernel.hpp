#pragma once

#include <span>
#include <string>
#include <vector>

#include "compiler/metal/declarations.hpp"
#include "core/source.hpp"

namespace crosswarp::metal {

/// A source that has been parsed for one of its kernels.
struct ParsedKernel {
  ClangRun& clang;
  const FilesRead& files;
  std::span<const Declaration> declarations;  ///< The source's own.
  const Declaration& entry;                   ///< Not among them if it asks for a template.
  llvm::function_ref<bool(const Declaration&)> is_parsed;
  llvm::function_ref<LoweredKernel()> lower;
};

/// Calls `visit` once. Throws CompileError if the source is wrong or has no such kernel.
std::vector<Dependency> inspect(const Source& source, const std::string& wanted,
                                llvm::function_ref<void(const ParsedKernel&)> visit);

}  // namespace crosswarp::metal

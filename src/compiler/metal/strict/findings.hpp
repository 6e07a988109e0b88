#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <map>
#include <string>
#include <vector>

#include "compiler/metal/dialect.hpp"

namespace clang {
class Decl;
class QualType;
}  // namespace clang

namespace crosswarp::metal::strict {

/// What strict mode has refused so far.
class Findings {
 public:
  explicit Findings(const ClangRun& clang);

  /// Does nothing in our own headers, nor under `#pragma METAL internals : enable`, where Apple's
  /// compiler drops its restrictions.
  void refuse(clang::SourceLocation where, const std::string& message);

  /// Throws a CompileError if anything was refused.
  void throw_any() const;

  bool is_ours(const clang::Decl& declaration) const;

  /// The type in Metal's words, quoted.
  std::string quoted(clang::QualType type) const;

  /// The name of the library's class template that `type` is made from, or empty.
  llvm::StringRef library_class(clang::QualType type) const;

  /// The component of a vector, or the type itself. It has no qualifiers.
  clang::QualType scalar_of(clang::QualType type) const;

  const ClangRun& clang;
  bool has_metal_header = false;
  bool has_mlx_prelude = false;   ///< It stands for MLX's header, which adds overloads.
  std::vector<Remark> instances;  ///< The template instantiations being checked, outermost first.

 private:
  bool is_in_internals(clang::SourceLocation where);

  std::vector<Problem> problems_;
  llvm::DenseSet<clang::SourceLocation> refused_;
  llvm::DenseMap<clang::FileID, std::map<unsigned, bool>> internals_;  // By the pragmas' offsets.
};

inline constexpr llvm::StringLiteral mlx_prelude = "crosswarp/mlx_prelude.h";

}  // namespace crosswarp::metal::strict

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/metal/diagnostics.hpp"
#include "compiler/metal/file_system.hpp"
#include "compiler/metal/tokens.hpp"
#include "core/source.hpp"

namespace crosswarp::metal {

/// One pass of Clang over a source: `preprocess`, then `parse` what was made of those tokens.
class ClangRun {
 public:
  enum class Purpose : std::uint8_t { kernels, precompiled_header };

  ClangRun(const Source& source, FilesRead& files, Purpose purpose = Purpose::kernels);
  ~ClangRun();

  /// The whole source's tokens. Throws a CompileError if the preprocessor fails.
  std::vector<Token> preprocess();

  /// The tokens of `text`, as if a file of that name followed the source. Macros are not expanded.
  std::vector<Token> tokens_of(const std::string& text, const std::string& name);

  /// Whether the identifier names a class, alias or variable template in namespace `metal`.
  bool is_library_template(const Token& identifier) const;

  /// Takes the tokens for `parse`.
  TokenWriter& writer();
  void parse();

  std::vector<Problem>& problems();
  const clang::SourceManager& sources() const;

  /// Lowers the kernel that the entry declaration starting at `start` declares or points to.
  LoweredKernel lower(clang::SourceLocation start, const std::string& name);

  std::string precompiled_header() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The embedded file that holds the standard headers, precompiled for a maths mode.
const char* precompiled_header_name(MathMode mode);

}  // namespace crosswarp::metal

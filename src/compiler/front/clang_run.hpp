#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/front/dialect.hpp"
#include "compiler/front/file_system.hpp"
#include "compiler/front/tokens.hpp"
#include "core/source.hpp"

namespace clang {
class ASTContext;
class CodeGenerator;
class DeclaratorDecl;
class FunctionDecl;
class Preprocessor;
}  // namespace clang

namespace llvm {
class LLVMContext;
}

namespace crosswarp::front {

/// One pass of Clang over a source: `preprocess`, then `parse` what was made of those tokens.
class ClangRun {
 public:
  enum class Purpose : std::uint8_t { kernels, precompiled_header };

  ClangRun(const Source& source, Dialect dialect, FilesRead& files,
           Purpose purpose = Purpose::kernels);
  ~ClangRun();

  /// The whole source's tokens. The preprocessor's errors are left in `problems`.
  std::vector<Token> preprocess();

  /// The tokens of `text`, as if a file of that name followed the source. Macros are not expanded.
  std::vector<Token> tokens_of(const std::string& text, const std::string& name);

  /// With the macros that the source leaves defined.
  std::vector<Token> expand_macros(TokenSpan tokens);

  /// Takes the tokens for `parse`.
  TokenWriter& writer();
  void parse();

  /// In place of `preprocess` and `parse`, for a source that needs no rewriting.
  void parse_as_written();

  std::vector<Problem>& problems();
  void throw_any_problems() const;
  const std::vector<std::string>& missing_includes() const;
  const std::vector<Warning>& warnings() const;  ///< Only a strict source has any.

  /// Each place where the source includes a header of ours, with the name that it gives.
  const std::vector<Remark>& library_includes() const;

  const clang::SourceManager& sources() const;
  clang::ASTContext& context() const;
  clang::Preprocessor& preprocessor() const;

  /// The definition of the function that is declared, or pointed to, by the declaration with a
  /// `cw_entry` attribute at `start`. Null if there is none.
  clang::FunctionDecl* entry_at(clang::SourceLocation start) const;

  /// Instantiates the classes that the kernel's parameters point to, so that they have sizes.
  void complete_parameters(const clang::FunctionDecl& kernel);

  /// Generates functions or variables, and what they use. Throws a CompileError if Clang cannot.
  std::unique_ptr<clang::CodeGenerator> generate(llvm::ArrayRef<clang::DeclaratorDecl*> roots,
                                                 llvm::LLVMContext& llvm_context);

  std::string precompiled_header() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The embedded file that holds the standard headers, precompiled for a maths mode.
std::string precompiled_header_name(std::string_view dialect, MathMode mode);

}  // namespace crosswarp::front

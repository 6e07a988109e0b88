#pragma once

#include <vector>

#include "compiler/metal/declarations.hpp"
#include "compiler/metal/diagnostics.hpp"
#include "compiler/metal/function_constants.hpp"

namespace crosswarp::metal {

/// Turns Metal's tokens into C++ that Clang can parse. Address spaces become OpenCL's qualifiers,
/// attributes become annotations of the same name, and literals get suffixes that Clang knows.
class Rewriter {
 public:
  /// Each of `widened` is the operand of a cast, which is then made to go through float.
  Rewriter(TokenWriter& out, FunctionConstants& constants, std::vector<Problem>& problems,
           llvm::ArrayRef<clang::SourceRange> widened = {})
      : out_(out), constants_(constants), problems_(problems), widened_(widened) {}

  /// With `is_entry`, the function or variable that is declared is reported by `ClangRun::entry`.
  void write(const Declaration& declaration, bool is_entry = false);

 private:
  void write(TokenSpan tokens);
  std::size_t write_next(TokenSpan tokens, std::size_t at);
  void write_attribute(const Attribute& attribute);
  void write_address_space(TokenSpan tokens, std::size_t at);
  void write_number(const Token& token);

  TokenWriter& out_;
  FunctionConstants& constants_;
  std::vector<Problem>& problems_;
  llvm::ArrayRef<clang::SourceRange> widened_;
  const Token* array_parameter_ = nullptr;
};

}  // namespace crosswarp::metal

#pragma once

#include <functional>
#include <vector>

#include "compiler/front/diagnostics.hpp"
#include "compiler/metal/declarations.hpp"
#include "compiler/metal/declarators.hpp"
#include "compiler/metal/function_constants.hpp"

namespace crosswarp::metal {

/// Turns Metal's tokens into C++ that Clang can parse. Address spaces become OpenCL's qualifiers,
/// attributes become annotations of the same name, and literals get suffixes that Clang knows.
class Rewriter {
 public:
  /// Whether a literal with no suffix stays a double here. In Metal it is a float.
  using KeepsDouble = std::function<bool(clang::SourceLocation)>;

  Rewriter(TokenWriter& out, FunctionConstants& constants, std::vector<Problem>& problems,
           llvm::ArrayRef<Wrapping> wrappings = {}, KeepsDouble keeps_double = {})
      : out_(out),
        constants_(constants),
        problems_(problems),
        wrappings_(wrappings),
        keeps_double_(std::move(keeps_double)) {}

  /// With `is_entry`, the function or variable that is declared is reported by
  /// `ClangRun::entry_at`.
  void write(const Declaration& declaration, bool is_entry = false);

 private:
  void write(TokenSpan tokens);
  std::size_t write_next(TokenSpan tokens, std::size_t at);
  void write_attribute(const Attribute& attribute);
  std::size_t write_address_space(TokenSpan tokens, std::size_t at);
  std::size_t write_group_initialiser(std::size_t at);
  std::size_t write_strings(TokenSpan tokens, std::size_t at);
  void write_number(const Token& token);

  TokenWriter& out_;
  FunctionConstants& constants_;
  std::vector<Problem>& problems_;
  llvm::ArrayRef<Wrapping> wrappings_;
  KeepsDouble keeps_double_;

  // Tokens further on that need special treatment.
  const Token* array_parameter_ = nullptr;
  const Token* end_of_plain_strings_ = nullptr;
  GroupInitialiser group_initialiser_;
};

}  // namespace crosswarp::metal

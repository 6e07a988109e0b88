// Finds a file's declarations and kernels from its tokens alone. That is what lets a file with
// thousands of kernels be listed, and one of them compiled, without parsing the others.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/metal/tokens.hpp"

namespace crosswarp::metal {

enum class DeclarationKind : std::uint8_t {
  other,
  kernel,           ///< A definition, which may be the specialisation of a template.
  instantiation,    ///< `template [[host_name("name")]] kernel void f<float>(...);`
  kernel_template,  ///< Not a kernel until it has arguments.
};

/// A declaration at namespace scope, or the tokens that open or close a namespace.
struct Declaration {
  TokenSpan tokens;
  DeclarationKind kind = DeclarationKind::other;
  std::string name{};          ///< What the host calls the kernel, with any namespaces.
  std::string scope{};         ///< "outer::inner::", or empty.
  llvm::StringRef function{};  ///< The kernel's own identifier.

  bool is_kernel() const {
    return kind == DeclarationKind::kernel || kind == DeclarationKind::instantiation;
  }
  clang::SourceLocation start() const { return tokens.front().getLocation(); }

  /// The tokens outside all brackets, up to a function's body. Groups give their opening bracket.
  std::vector<std::size_t> head() const;
  std::optional<Attribute> attribute(llvm::function_ref<bool(llvm::StringRef)> has_name) const;
  std::optional<Attribute> attribute(llvm::StringRef name) const;
};

/// Every token is in exactly one of the results.
std::vector<Declaration> split_declarations(TokenSpan tokens);

}  // namespace crosswarp::metal

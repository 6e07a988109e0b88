// Finds a file's declarations and kernels from its tokens alone. That is what lets a file with
// thousands of kernels be listed, and one of them compiled, without parsing the others.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/front/pieces.hpp"
#include "compiler/metal/dialect.hpp"

namespace crosswarp::metal {

enum class DeclarationKind : std::uint8_t {
  other,
  kernel,           ///< A definition, which may be the specialisation of a template.
  instantiation,    ///< `template [[host_name("name")]] kernel void f<float>(...);`
  kernel_template,  ///< Not a kernel until it has arguments.
};

struct Declaration : Piece {
  DeclarationKind kind = DeclarationKind::other;
  std::string name{};  ///< What the host calls the kernel, with any namespaces.

  llvm::StringRef function{};  ///< The kernel's own identifier.

  bool is_kernel() const {
    return kind == DeclarationKind::kernel || kind == DeclarationKind::instantiation;
  }

  std::optional<Attribute> attribute(llvm::function_ref<bool(llvm::StringRef)> has_name) const;
  std::optional<Attribute> attribute(llvm::StringRef name) const;
};

/// Every token is in exactly one of the results.
std::vector<Declaration> split_declarations(TokenSpan tokens);

}  // namespace crosswarp::metal

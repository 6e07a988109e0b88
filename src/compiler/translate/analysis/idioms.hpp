// Facts about code that let its translation be plainer.
#pragma once

#include <clang/AST/Expr.h>

#include "compiler/translate/context.hpp"

namespace crosswarp::translation {

/// Whether the function is an operator on the library's types alone, which Metal cannot overload.
bool is_vector_operator(const Context& context, const clang::FunctionDecl& function);

/// Whether such an operator does what Metal's own does: the same to each component.
bool is_componentwise(const Context& context, const clang::FunctionDecl& function);

/// The value of a condition that is a constant. Those of plain `if`s and of `?:` count only once
/// a translation has failed, as the other arm is then left out.
std::optional<bool> known_condition(const Context& context, const clang::Stmt& choice);

/// Whether an integer in `body` is sure to be from 0 to `limit` - 1.
bool is_below(const clang::ASTContext& ast, const clang::Stmt* body, const clang::Expr& number,
              std::int64_t limit);

/// The same, and that only constants and loops decide it, so that a warp's lanes agree on it.
bool is_fixed_below(const clang::ASTContext& ast, const clang::Stmt* body,
                    const clang::Expr& number, std::int64_t limit);

}  // namespace crosswarp::translation

// CUDA computes `0.1 * x` and `sqrt(n)` in double, though the code names no such type. Metal can
// only do it in float, so the translation says where that may give another result.
#pragma once

#include <cstdint>

namespace clang {
class ASTContext;
class Expr;
}  // namespace clang

namespace crosswarp::translation {

enum class Loss : std::uint8_t {
  none,
  digits,    ///< A real number may differ in its last digits.
  decision,  ///< An integer or a comparison may differ.
};

/// What is lost if the operands of `user` that are doubles become floats. An expression that is a
/// double itself loses nothing: the one that uses it does.
Loss loss_in(const clang::ASTContext& ast, const clang::Expr& user);

}  // namespace crosswarp::translation

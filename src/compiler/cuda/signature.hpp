// Reads the interfaces of kernels and variables from their declarations.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/kernel_signature.hpp"

namespace clang {
class ASTContext;
class QualType;
class FunctionDecl;
class VarDecl;
}  // namespace clang

namespace crosswarp::cuda {

/// One parameter of the user's function. It stands for any number of the signature's: none if it
/// is an empty class, and one for each member if it holds pointers.
struct Input {
  std::uint64_t bytes = 0;
  std::uint64_t alignment = 1;
  bool is_aggregate = false;
  bool is_const = false;
  std::vector<std::uint64_t> offsets{};  ///< Of those parameters within it.
};

struct KernelInterface {
  Signature signature;
  std::vector<Input> inputs;
};

/// Throws a CompileError for a parameter that no launch could supply.
KernelInterface interface_of(const clang::FunctionDecl& kernel, const std::string& name);

/// Without its initial bytes.
Variable variable_for(const clang::VarDecl& declared);

/// Whether it is a pointer or a reference, or has one in a member, a base or an element.
bool holds_pointers(const clang::ASTContext& context, clang::QualType type);

}  // namespace crosswarp::cuda

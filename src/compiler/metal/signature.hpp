// Reads a kernel's interface from its declaration.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <optional>
#include <string>

#include "compiler/metal/entry_point.hpp"

namespace clang {
class Decl;
class FunctionDecl;
class VarDecl;
}  // namespace clang

namespace crosswarp::metal {

/// Throws a CompileError for a parameter that no launch could supply.
KernelInterface interface_of(const clang::FunctionDecl& kernel, const std::string& name,
                             bool allows_double);

std::optional<PositionVariable> position_of(const clang::VarDecl& variable);

/// The integer argument of the declaration's attribute, if it has that attribute.
std::optional<std::int64_t> attribute_value(const clang::Decl& declaration, llvm::StringRef name);

}  // namespace crosswarp::metal

// Describes C++ types as the elements of parameters.
#pragma once

#include <clang/AST/Type.h>

#include <optional>
#include <string>

#include "crosswarp/parameter.hpp"

namespace clang {
class ParmVarDecl;
}

namespace crosswarp::front {

/// A type as so many components of another.
struct Components {
  clang::QualType type;
  std::uint64_t count = 1;
};

/// What a language's vectors and the like are made of; none for any other class.
using PartsOf = std::optional<Components> (*)(const clang::CXXRecordDecl&);

/// The components that are not themselves made of others.
Components components_of(const clang::ASTContext& context, clang::QualType type, PartsOf parts_of);

/// Sets all that depends on the type of the value, or of what is pointed to.
void describe_element(const clang::ASTContext& context, clang::QualType element, PartsOf parts_of,
                      Parameter& parameter);

std::string name_of_parameter(const clang::ParmVarDecl& declared);
std::string name_with_arguments(const clang::NamedDecl& declared);  ///< "outer::scale<float, 4>"
std::string spelling_of(const clang::ASTContext& context, clang::QualType type);

/// Throws a CompileError at the declaration.
[[noreturn]] void fail(const clang::Decl& at, std::string message);

}  // namespace crosswarp::front

// CUDA's types in Metal's words.
#pragma once

#include <string>
#include <vector>

#include "compiler/translate/context.hpp"

namespace crosswarp::translation {

/// The class, if the type is one of the library's, or a reference to one.
const clang::CXXRecordDecl* library_class(const Context& context, clang::QualType type);

/// The components of a vector of the library, `dim3` and `__half2` included; 0 for other types.
unsigned components_of(const Context& context, clang::QualType type);

/// A number of Metal's: `__half` and `__nv_bfloat16` are classes in CUDA.
bool is_number(const Context& context, clang::QualType type);

/// Without qualifiers or references. A type or a number that is a template argument of `within` is
/// written as that parameter. Pointers are to device memory.
std::string metal_type(Context& context, clang::QualType type,
                       const clang::FunctionDecl* within = nullptr);

/// The template parameter of `within`, or of its class, as which the type was written; else empty.
std::string parameter_named_by(clang::QualType type, const clang::FunctionDecl* within);

/// "[4][8]", from the array's dimension `first` on.
std::string dimensions_of(const Context& context, clang::QualType type, unsigned first = 0,
                          const clang::FunctionDecl* within = nullptr);

/// "outer::scale<float, 4>"
std::string metal_name_of(Context& context, const clang::FunctionDecl& function,
                          const clang::FunctionDecl* within = nullptr);

/// Conditions for `if constexpr` that hold in this instantiation, one for each template parameter.
/// It is empty where Metal has no name for the argument.
std::vector<std::string> tests_of_arguments(Context& context, const clang::FunctionDecl& function);

/// Unnamed namespaces are passed over, as a translation has none.
const clang::DeclContext* scope_of(const clang::Decl& declaration);

/// "outer::", or "::".
std::string scope_name_of(Context& context, const clang::Decl& declaration);

/// Metal's keywords get an underscore.
std::string allowed_name(llvm::StringRef name);

}  // namespace crosswarp::translation

// The parts of the user's classes.
#pragma once

#include <clang/AST/DeclCXX.h>

#include "compiler/translate/context.hpp"

namespace crosswarp::translation {

/// A kernel's parameter as the values and pointers that a launch gives it.
struct Member {
  std::string name;  ///< ".rows[1]"
  std::string path;  ///< The same in Metal, through any bases.
  clang::QualType type;
};
std::vector<Member> members_of(const Context& context, clang::QualType parameter);

/// Whether the parameter is its own only member.
bool is_whole(const std::vector<Member>& members);

/// Metal has no derived classes, so a base becomes the member of this name.
std::string member_for_base(const Context& context, const clang::CXXRecordDecl& derived,
                            const clang::CXXRecordDecl& base);
std::string member_for_base(const Context& context, unsigned index);

/// The types of its bases and of its fields.
std::vector<clang::QualType> parts_of(const clang::CXXRecordDecl& record);

/// The class as it is written: a template's, for an instantiation.
const clang::CXXRecordDecl& pattern_of(const clang::CXXRecordDecl& record);

/// Those of a class that is written as a template or a partial specialisation.
std::vector<const clang::CXXRecordDecl*> instantiations_of(const clang::CXXRecordDecl& pattern);

/// Its name, or that of its typedef.
llvm::StringRef name_of(const clang::TagDecl& type);

/// The class of an object or of an array's elements, if each object has address spaces of its own
/// for the pointers in it. The class is then written once for each choice of them.
const clang::CXXRecordDecl* split_class(const Context& context, clang::QualType type);

}  // namespace crosswarp::translation

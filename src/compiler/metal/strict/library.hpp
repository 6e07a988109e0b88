// Our library's functions are templates that take more than Apple's overloads do.
#pragma once

#include <clang/AST/Expr.h>

#include "compiler/metal/strict/findings.hpp"

namespace crosswarp::metal::strict {

/// For a call whose callee is one of ours.
void check_library_call(Findings& findings, const clang::CallExpr& call);

/// For a use of a function, variable, member or type of ours.
void check_library_name(Findings& findings, const clang::NamedDecl& named,
                        clang::SourceLocation where);

}  // namespace crosswarp::metal::strict

#pragma once

#include <clang/AST/Decl.h>

#include "compiler/metal/strict/findings.hpp"

namespace crosswarp::metal::strict {

/// The rules for a kernel's positions and binding indices.
void check_kernel_parameters(Findings& findings, const clang::FunctionDecl& kernel);

}  // namespace crosswarp::metal::strict

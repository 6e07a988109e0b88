// The parts of the Metal front end that read Clang's syntax tree.
#pragma once

#include "compiler/metal/declarations.hpp"

namespace crosswarp::metal {

/// Whether the identifier names a class, alias or variable template in namespace `metal`.
bool is_library_template(const ClangRun& clang, const Token& identifier);

/// Lowers the kernel that `entry`, one of `declarations`, declares or points to.
LoweredKernel lower_kernel(ClangRun& clang, const Declaration& entry,
                           const std::vector<Declaration>& declarations, bool allows_double);

}  // namespace crosswarp::metal

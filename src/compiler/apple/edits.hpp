// What must change in a source's own text before Apple's compiler gets it.
#pragma once

#include <span>

#include "compiler/apple/flatten.hpp"
#include "compiler/metal/declarations.hpp"

namespace crosswarp::apple {

/// Removes the declarations that are not `kept`, unless one macro makes them and a kept one.
/// Apple's compiler compiles all of a file, and fails it all for a fault in any kernel.
void remove_declarations(const front::ClangRun& clang,
                         std::span<const metal::Declaration> declarations,
                         const std::vector<bool>& kept, Edits& edits);

/// Puts `CROSSWARP_KERNEL` around the kernels that are given to <crosswarp/launch.h>.
void mark_launched_kernels(const front::ClangRun& clang,
                           std::span<const metal::Declaration> declarations, Edits& edits);

}  // namespace crosswarp::apple

#pragma once

namespace llvm {
class Module;
}

namespace crosswarp::front {

void remove_annotations(llvm::Module& module);

/// Leaves nothing in Clang's output that would have to run before the kernel, and no annotations.
/// Program-scope initialisers are computed now, or refused with a CompileError.
void finish_initialisers(llvm::Module& module);

}  // namespace crosswarp::front

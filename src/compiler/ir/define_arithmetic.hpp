#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::ir {

// Gives division, shifts and float-to-integer conversion a result for every input, as GPUs do.
// It must run before any optimisation, which would exploit their undefined cases.
void define_arithmetic(llvm::Function& function);

}  // namespace crosswarp::ir

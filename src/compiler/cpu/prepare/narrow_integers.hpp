#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::cpu {

/// Divides without a sign where a counter cannot be negative. `i / 16` then has a shape.
void drop_needless_signs(llvm::Function& thread, unsigned width);

// Computes in 16 bits what comes from bytes or shorts and goes back to them, where that gives the
// same result. C++ promotes it all to `int`, which takes twice the registers.
void narrow_integers(llvm::Function& thread, unsigned width);

}  // namespace crosswarp::cpu

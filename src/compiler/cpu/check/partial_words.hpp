#pragma once

#include "core/kernel_signature.hpp"

namespace llvm {
class Function;
}

namespace crosswarp::cpu {

// Kernels update a byte or a half by a compare-exchange of the aligned word around it. At an
// array's ends that word is partly outside, which a guard would refuse. There, an exchange that
// changes one element only is made on that element.
void narrow_partial_words(llvm::Function& thread, const Signature& signature);

}  // namespace crosswarp::cpu

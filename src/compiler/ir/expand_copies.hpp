#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::ir {

// Rewrites memcpy, memmove and memset as loads and stores of the size that the data is otherwise
// accessed in, so that later passes meet only those.
void expand_copies(llvm::Function& function);

}  // namespace crosswarp::ir

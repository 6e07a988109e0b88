#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::ir {

// Recognises positions that code works out for itself, as CUDA's must: `blockIdx * blockDim +
// threadIdx` is the global id, and with whole groups `gridDim * blockDim` is the count of threads.
// A kernel that uses groups for nothing else can then be grouped freely.
void fold_positions(llvm::Function& kernel, bool has_whole_groups);

}  // namespace crosswarp::ir

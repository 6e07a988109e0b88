#pragma once

namespace llvm {
class Function;
}

namespace crosswarp::ir {

// Whether threads that are neighbours along y have neighbouring elements far more often than those
// along x, as with `a[x * n + y]`, and their order does not matter.
bool has_neighbours_along_y(llvm::Function& kernel);

}  // namespace crosswarp::ir

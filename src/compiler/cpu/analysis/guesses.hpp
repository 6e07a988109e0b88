// What usually holds of a thread's indices, although the code does not promise it.
#pragma once

#include "compiler/cpu/analysis/unit_strides.hpp"

namespace crosswarp::cpu {

struct Guesses {
  /// Those that likely have one quotient for a whole warp, in the order of the code.
  llvm::SmallVector<llvm::Instruction*> divisions;
  llvm::SmallVector<UnitStride> strides;
  llvm::Instruction* first = nullptr;  ///< From here on they matter. Null if there are none.
  bool has_gathers = false;            ///< In a loop, even if all these guesses are right.
};

/// A test that needs no shapes.
bool may_have_guesses(llvm::Function& thread);

Guesses guess(const ShapeAnalysis& shapes, bool of_divisions);

}  // namespace crosswarp::cpu

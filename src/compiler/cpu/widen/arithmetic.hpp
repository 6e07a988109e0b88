#pragma once

#include "compiler/cpu/widen/lanes.hpp"

namespace crosswarp::cpu {

/// Widens an instruction that touches no memory and no other lane.
void widen_arithmetic(Lanes& lanes, llvm::Instruction& instruction);

/// Inserts a copy of `instruction` with other operands. It may run in lanes that the original
/// never did, so it promises nothing about its operands or result.
llvm::Instruction* insert_copy(llvm::IRBuilderBase& builder, const llvm::Instruction& instruction,
                               llvm::ArrayRef<llvm::Value*> operands);

}  // namespace crosswarp::cpu

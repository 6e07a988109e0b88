#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Instructions.h>

namespace crosswarp::cpu {

// Finds the reads that shadow memory need not hear of. They are most of a typical kernel's
// accesses.
struct SafeReads {
  explicit SafeReads(llvm::Function& thread);

  /// Of a group array that no thread can write between the same two barriers. Each reads what one
  /// write made, or nothing, so its value tells whether it may be uninitialised.
  llvm::DenseSet<const llvm::Instruction*> between_barriers;

  /// Both halves of an `x[i] += y`. Whatever races with the read races with the write.
  llvm::DenseSet<const llvm::Instruction*> updates;
};

}  // namespace crosswarp::cpu

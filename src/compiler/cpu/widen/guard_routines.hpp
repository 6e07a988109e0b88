// The guards' rare paths. They are calls that preserve all registers, so that the code around them
// stays small and keeps its vectors where they are.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace crosswarp::cpu {

struct PartialCopy {
  llvm::Value* to;  ///< Has room for whole 8-byte words.
  llvm::Value* from;
  std::int64_t bytes;
  llvm::Value* position;  ///< Of `from` in its array; it may be negative.
  llvm::Value* array_bytes;
  bool clears;  ///< Whether to write zeros first.
};

/// Copies the bytes that are within the array.
void copy_within(llvm::IRBuilderBase& builder, const PartialCopy& copy);

/// Counts a `Fault`, and fills in the first. `fields` are its members after `count`, in order.
void record_fault(llvm::IRBuilderBase& builder, llvm::Value* fault,
                  llvm::ArrayRef<llvm::Value*> fields);

}  // namespace crosswarp::cpu

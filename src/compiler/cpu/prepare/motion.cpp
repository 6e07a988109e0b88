#include "compiler/cpu/prepare/motion.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::cpu {

using llvm::Instruction;
using llvm::Value;

bool can_move(const Instruction& instruction) {
  const bool is_pure = !instruction.mayReadOrWriteMemory() ||
                       instruction.hasMetadata(llvm::LLVMContext::MD_invariant_load);
  return is_pure && llvm::isSafeToSpeculativelyExecute(&instruction) &&
         !ir::is_warp_operation(ir::intrinsic_called(instruction));
}

bool can_compute_first(const Value* value, const Inside& inside, unsigned depth) {
  if (!inside.contains(value)) return true;
  const auto& instruction = *llvm::cast<Instruction>(value);
  return depth > 0 && can_move(instruction) &&
         llvm::all_of(instruction.operands(), [&](const Value* operand) {
           return can_compute_first(operand, inside, depth - 1);
         });
}

void compute_before(Value* value, Instruction& place, Inside& inside) {
  if (!inside.erase(value)) return;
  auto& instruction = *llvm::cast<Instruction>(value);
  for (Value* operand : instruction.operands()) compute_before(operand, place, inside);
  instruction.dropPoisonGeneratingAnnotations();
  instruction.moveBefore(place.getIterator());
}

}  // namespace crosswarp::cpu

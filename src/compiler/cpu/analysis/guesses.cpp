#include "compiler/cpu/analysis/guesses.hpp"

#include <llvm/IR/InstIterator.h>

#include "compiler/cpu/prepare/interior.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

bool likely_has_one_quotient(Instruction& each, const ShapeAnalysis& shapes) {
  return each.isIntDivRem() && each.getType()->getIntegerBitWidth() >= 32 &&
         shapes.shape(&each).is_varying() && !shapes.likely_shape(&each).is_varying() &&
         is_index(each);
}

bool likely_scatters(const Value* pointer, const ShapeAnalysis& shapes) {
  const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer->stripPointerCasts());
  if (!element) return shapes.shape(pointer).is_varying();
  return likely_scatters(element->getPointerOperand(), shapes) ||
         llvm::any_of(element->indices(),
                      [&](const Value* index) { return shapes.likely_shape(index).is_varying(); });
}

// What only a loop uses has sunk past the test that it has any turns. Its results are merged with
// those of no turns afterwards, and that should be in each version too.
Instruction& start_for(Instruction& first, const ControlTree& control) {
  BasicBlock* block = first.getParent();
  const BasicBlock* next = block->getSingleSuccessor();
  BasicBlock* before = block->getSinglePredecessor();
  const bool has_sunk = next && control.region(next).loop && before &&
                        control.region(block).arrival == Arrival::all_or_none &&
                        control.loops().getLoopFor(before) == control.loops().getLoopFor(block);
  return has_sunk && first.isIntDivRem() ? *before->getTerminator() : first;
}

}  // namespace

bool may_have_guesses(llvm::Function& thread) {
  return llvm::any_of(llvm::instructions(thread), [](const Instruction& each) {
    return each.isIntDivRem() ||
           (each.getOpcode() == Instruction::Mul && !llvm::isa<llvm::Constant>(each.getOperand(1)));
  });
}

Guesses guess(const ShapeAnalysis& shapes, bool of_divisions) {
  Guesses guesses;
  for (const Region& region : shapes.control().regions()) {
    for (Instruction& each : *region.block) {
      if (of_divisions && likely_has_one_quotient(each, shapes)) guesses.divisions.push_back(&each);
      if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(each)) continue;
      if (const auto stride = guess_unit_stride(each, shapes)) {
        guesses.strides.push_back(*stride);
      } else if (shapes.control().loops().getLoopFor(region.block)) {
        guesses.has_gathers |= likely_scatters(*ir::address_operand(each), shapes);
      }
    }
  }
  for (const Region& region : shapes.control().regions()) {
    for (Instruction& each : *region.block) {
      if (!guesses.first &&
          (llvm::is_contained(guesses.divisions, &each) ||
           llvm::any_of(guesses.strides, [&](auto& stride) { return stride.product == &each; }))) {
        guesses.first = &start_for(each, shapes.control());
      }
    }
  }
  return guesses;
}

}  // namespace crosswarp::cpu

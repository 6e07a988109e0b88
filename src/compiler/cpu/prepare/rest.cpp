#include "compiler/cpu/prepare/rest.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "compiler/cpu/prepare/motion.hpp"
#include "compiler/cpu/prepare/yields.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

Instruction* return_of(llvm::Function& thread) {
  for (BasicBlock& block : thread) {
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) return block.getTerminator();
  }
  return nullptr;
}

// It is computed before the versions part, as a phi would hide what it is.
bool is_counter(const Instruction& value, const Inside& inside) {
  return value.getType()->isIntegerTy() && can_compute_first(&value, inside, 3);
}

}  // namespace

Rest::Rest(Instruction& first) {
  llvm::DominatorTree dominators(*first.getFunction());
  llvm::LoopInfo loops(dominators);
  before = first.getParent();
  BasicBlock* start = llvm::SplitBlock(before, &first, &dominators, &loops);
  const llvm::Loop* loop = loops.getLoopFor(start);
  Instruction* last =
      loop ? loop->getLoopLatch()->getTerminator() : return_of(*first.getFunction());
  if (loop && last->getPrevNode() && is_stop(*last->getPrevNode())) last = last->getPrevNode();
  BasicBlock* end = last ? llvm::SplitBlock(last->getParent(), last, &dominators, &loops) : nullptr;
  blocks.insert(start);
  for (std::size_t next = 0; next < blocks.size(); ++next) {
    for (BasicBlock* block : llvm::successors(blocks[next])) {
      const bool is_within = block != end && (!loop || loop->contains(block));
      (is_within && dominators.dominates(start, block) ? blocks : exits).insert(block);
    }
    has_loop |= loops.isLoopHeader(blocks[next]);
    llvm::append_range(instructions, llvm::make_pointer_range(*blocks[next]));
  }
}

bool Rest::holds(const Value* value) const {
  const auto* instruction = llvm::dyn_cast<Instruction>(value);
  return instruction && blocks.contains(const_cast<BasicBlock*>(instruction->getParent()));
}

bool Rest::leaves_value() const {
  const Inside inside(llvm::from_range, instructions);
  return llvm::any_of(instructions, [&](const Instruction* each) {
    return llvm::any_of(each->users(), [&](const Value* user) { return !holds(user); }) &&
           !is_counter(*each, inside);
  });
}

void Rest::join(llvm::ValueToValueMapTy& copies) const {
  const auto copy_of = [&](BasicBlock* block) { return llvm::cast<BasicBlock>(copies[block]); };
  for (BasicBlock* block : blocks) {
    for (BasicBlock* next : llvm::successors(block)) {
      if (blocks.contains(next)) continue;
      for (llvm::PHINode& phi : next->phis()) {
        phi.addIncoming(phi.getIncomingValueForBlock(block), copy_of(block));
      }
    }
  }
  Inside inside(llvm::from_range, instructions);
  for (Instruction* each : instructions) {
    llvm::SmallVector<llvm::Use*> later;
    for (llvm::Use& use : each->uses()) {
      const auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
      if (!holds(phi ? phi->getIncomingBlock(use)->getTerminator() : use.getUser()))
        later.push_back(&use);
    }
    if (later.empty() || !inside.contains(each)) continue;
    if (is_counter(*each, inside)) {
      compute_before(each, *before->getTerminator(), inside);
      continue;
    }
    llvm::SSAUpdater updater;
    updater.Initialize(each->getType(), each->getName());
    updater.AddAvailableValue(each->getParent(), each);
    updater.AddAvailableValue(copy_of(each->getParent()), copies[each]);
    for (llvm::Use* use : later) updater.RewriteUse(*use);
  }
}

}  // namespace crosswarp::cpu

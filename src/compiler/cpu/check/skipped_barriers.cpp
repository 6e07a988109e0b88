#include "compiler/cpu/check/skipped_barriers.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <map>

#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ir/refusal.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;

// Code that the optimiser merged from several places, or moved, may be a returning thread's own.
bool has_effect(Instruction& instruction) {
  const llvm::DebugLoc& at = instruction.getDebugLoc();
  if (!at || at.getLine() == 0) return false;
  return ir::intrinsic_called(instruction) == ir::Intrinsic::send ||
         (ir::address_operand(instruction) && !llvm::isa<llvm::LoadInst>(instruction));
}

}  // namespace

void report_barriers(Reporter& reporter) {
  llvm::Function& thread = reporter.thread;
  llvm::IRBuilder<>& builder = reporter.builder;
  std::map<std::string, llvm::SmallVector<Instruction*, 1>> barriers;
  for (Instruction& instruction : llvm::instructions(thread)) {
    if (ir::intrinsic_called(instruction) != ir::Intrinsic::barrier) continue;
    barriers[ir::location_of(instruction)].push_back(&instruction);
  }
  if (barriers.empty()) return;

  llvm::DenseMap<BasicBlock*, std::uint64_t> is_after;
  for (const auto& [index, entry] : llvm::enumerate(barriers)) {
    llvm::df_iterator_default_set<BasicBlock*> before;
    llvm::df_iterator_default_set<BasicBlock*> after;
    for (Instruction* barrier : entry.second) {
      for ([[maybe_unused]] BasicBlock* block :
           llvm::inverse_depth_first_ext(barrier->getParent(), before))
        continue;
    }
    for (Instruction* barrier : entry.second) {
      for (BasicBlock* block : llvm::depth_first_ext(barrier->getParent(), after)) {
        if (!before.contains(block) && index < 64) is_after[block] |= std::uint64_t{1} << index;
      }
      builder.SetInsertPoint(barrier->getNextNode());
      reporter.report({.event = CheckEvent::barrier,
                       .location = entry.first,
                       .index = static_cast<std::uint32_t>(index)});
    }
  }

  builder.SetInsertPoint(&thread.getEntryBlock().front());
  llvm::AllocaInst* passed = builder.CreateAlloca(builder.getInt64Ty());
  builder.CreateStore(builder.getInt64(0), passed);
  for (BasicBlock& block : thread) {
    const bool marks = is_after.contains(&block) && llvm::any_of(block, has_effect);
    builder.SetInsertPoint(block.getTerminator());
    const auto read = [&] { return builder.CreateLoad(builder.getInt64Ty(), passed); };
    if (marks) builder.CreateStore(builder.CreateOr(read(), is_after[&block]), passed);
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) {
      reporter.report({.event = CheckEvent::end}, {builder.getInt64(0), read()});
    }
  }
  llvm::DominatorTree dominators(thread);
  llvm::PromoteMemToReg({passed}, dominators);
}

}  // namespace crosswarp::cpu

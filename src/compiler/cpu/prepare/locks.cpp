#include "compiler/cpu/prepare/locks.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "compiler/ir/convergence.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

// Whether the loop's exit depends on what this access finds, at one address that it tries again.
bool is_tried_again(Instruction& access, const llvm::Loop& loop) {
  const llvm::Use* address = ir::address_operand(access);
  if (!address || !(access.isAtomic() || access.isVolatile()) || access.use_empty() ||
      !loop.isLoopInvariant(*address)) {
    return false;
  }
  const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&access);
  return !exchange || loop.isLoopInvariant(exchange->getCompareOperand());
}

// The first write to `lock` on each path from the loop. None if the lanes must meet before one.
llvm::SmallVector<Instruction*> releases_after(const llvm::Loop& loop, const Value* lock,
                                               const llvm::DominatorTree& dominators) {
  llvm::SmallVector<BasicBlock*> exits;
  loop.getUniqueExitBlocks(exits);
  llvm::SetVector<BasicBlock*> blocks(exits.begin(), exits.end());
  llvm::SmallVector<Instruction*> releases;
  for (std::size_t next = 0; next < blocks.size(); ++next) {
    BasicBlock* block = blocks[next];
    if (!dominators.properlyDominates(loop.getHeader(), block)) continue;
    const auto end = llvm::find_if(*block, [&](Instruction& each) {
      const llvm::Use* address = ir::address_operand(each);
      const ir::Intrinsic kind = ir::intrinsic_called(each);
      return kind == ir::Intrinsic::barrier ||
             (ir::is_warp_operation(kind) && kind != ir::Intrinsic::opaque_zero) ||
             (address && !llvm::isa<llvm::LoadInst>(each) &&
              (*address)->stripPointerCasts() == lock);
    });
    if (end == block->end()) {
      blocks.insert_range(llvm::successors(block));
    } else if (ir::address_operand(*end)) {
      releases.push_back(&*end);
    } else {
      return {};
    }
  }
  return releases;
}

}  // namespace

void keep_critical_sections_in_their_loops(llvm::Function& kernel) {
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  llvm::SmallSetVector<std::pair<Instruction*, BasicBlock*>, 2> releases;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost()) continue;
    for (BasicBlock* block : loop->blocks()) {
      for (Instruction& access : *block) {
        if (!is_tried_again(access, *loop)) continue;
        const Value* lock = (*ir::address_operand(access))->stripPointerCasts();
        for (Instruction* release : releases_after(*loop, lock, dominators)) {
          releases.insert({release, loop->getHeader()});
        }
      }
    }
  }
  for (const auto& [release, header] : releases) {
    release->getParent()->splitBasicBlock(release->getNextNode());
    ir::add_edge_never_taken(*release->getParent(), *header);
  }
}

}  // namespace crosswarp::cpu

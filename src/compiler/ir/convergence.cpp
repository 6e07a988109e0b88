#include "compiler/ir/convergence.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::ir {
namespace {

using llvm::BasicBlock;

void add_edge_never_taken(BasicBlock& from, BasicBlock& header) {
  BasicBlock* rest = from.splitBasicBlock(from.getTerminator());
  from.getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(&from);
  llvm::Value* never = builder.CreateCall(&declare(*from.getModule(), Intrinsic::opaque_zero));
  builder.CreateCondBr(builder.CreateIsNull(never), rest, &header);
  for (llvm::PHINode& phi : header.phis()) phi.addIncoming(&phi, &from);
}

}  // namespace

void keep_in_their_loops(llvm::Function& function,
                         llvm::function_ref<bool(const llvm::Instruction&)> involves_other_lanes) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  llvm::SmallVector<std::pair<BasicBlock*, BasicBlock*>> edges;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    BasicBlock* header = loop->getHeader();
    llvm::SmallVector<BasicBlock*> outside;
    for (BasicBlock& block : llvm::make_range(header->getIterator(), function.end())) {
      if (loop->contains(&block)) {
        // The loop goes on in the source, so those before this block were written inside it.
        for (BasicBlock* stray : outside) edges.emplace_back(stray, header);
        outside.clear();
      } else if (dominators.isReachableFromEntry(&block) && dominators.dominates(header, &block) &&
                 llvm::any_of(block, involves_other_lanes)) {
        outside.push_back(&block);
      }
    }
  }
  for (const auto& [stray, header] : edges) add_edge_never_taken(*stray, *header);
}

}  // namespace crosswarp::ir

#include "compiler/ir/convergence.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::ir {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using Edges = llvm::SmallVector<std::pair<BasicBlock*, BasicBlock*>>;

void add_edges_never_taken(llvm::Function& function, const Edges& edges) {
  if (edges.empty()) return;
  for (const auto& [from, to] : edges) add_edge_never_taken(*from, *to);
  // A new edge may lead round a value's definition.
  const llvm::DominatorTree dominators(function);
  llvm::SmallVector<Instruction*> bypassed;
  for (Instruction& value : llvm::instructions(function)) {
    const auto is_defined = [&](const llvm::Use& use) { return dominators.dominates(&value, use); };
    if (!llvm::all_of(value.uses(), is_defined)) bypassed.push_back(&value);
  }
  for (Instruction* value : bypassed) llvm::DemoteRegToStack(*value);
}

bool is_written_within(const llvm::Loop& loop, const Instruction& instruction) {
  const llvm::Loop::LocRange range = loop.getLocRange();
  const llvm::DebugLoc& at = instruction.getDebugLoc();
  if (!range || !at) return false;
  const auto place = [](const llvm::DebugLoc& each) {
    return std::pair(each.getLine(), each.getCol());
  };
  return place(range.getStart()) < place(at) && place(at) < place(range.getEnd());
}

bool reaches_barrier(BasicBlock& from, const BasicBlock& avoiding, InstructionTest is_barrier) {
  llvm::SetVector<BasicBlock*> blocks;
  blocks.insert(&from);
  for (std::size_t next = 0; next < blocks.size(); ++next) {
    if (blocks[next] == &avoiding) continue;
    if (llvm::any_of(*blocks[next], is_barrier)) return true;
    blocks.insert_range(llvm::successors(blocks[next]));
  }
  return false;
}

}  // namespace

void add_edge_never_taken(BasicBlock& from, BasicBlock& to) {
  BasicBlock* rest = from.splitBasicBlock(from.getTerminator());
  from.getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(&from);
  llvm::Value* never = builder.CreateCall(&declare(*from.getModule(), Intrinsic::opaque_zero));
  builder.CreateCondBr(builder.CreateIsNull(never), rest, &to);
  for (llvm::PHINode& phi : to.phis()) phi.addIncoming(llvm::UndefValue::get(phi.getType()), &from);
}

void keep_in_their_loops(llvm::Function& function, InstructionTest involves_other_lanes) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  Edges edges;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    BasicBlock* header = loop->getHeader();
    unsigned blocks_to_come = loop->getNumBlocks();
    for (BasicBlock& block : llvm::make_range(header->getIterator(), function.end())) {
      if (loop->contains(&block)) {
        --blocks_to_come;
        continue;
      }
      const auto operation = llvm::find_if(block, involves_other_lanes);
      if (operation != block.end() && dominators.dominates(header, &block) &&
          (blocks_to_come > 0 || is_written_within(*loop, *operation))) {
        edges.emplace_back(&block, header);
      }
    }
  }
  add_edges_never_taken(function, edges);
}

void keep_before_barriers(llvm::Function& function, InstructionTest is_barrier,
                          InstructionTest writes_shared_memory) {
  const llvm::DominatorTree dominators(function);
  Edges edges;
  for (BasicBlock& last : llvm::drop_end(function)) {
    BasicBlock& next = *last.getNextNode();
    const BasicBlock* target = last.getSingleSuccessor();
    // Only a `return`, `break` or the like: not the end of a loop's body.
    if (!target || dominators.dominates(target, &last) || dominators.dominates(&next, &last) ||
        !reaches_barrier(next, *target, is_barrier)) {
      continue;
    }
    const BasicBlock* fork = dominators.findNearestCommonDominator(&last, &next);
    for (BasicBlock* block = &last; block && block != fork; block = block->getPrevNode()) {
      if (llvm::none_of(*block, writes_shared_memory)) continue;
      edges.emplace_back(&last, &next);
      break;
    }
  }
  add_edges_never_taken(function, edges);
}

bool needs_lanes_in_step(llvm::Instruction* instruction) {
  if (instruction->isAtomic() || instruction->isVolatile()) return true;
  if (!llvm::isa<llvm::StoreInst>(instruction)) {
    return intrinsic_called(*instruction) != Intrinsic::none || instruction->mayWriteToMemory();
  }
  const llvm::Value* object = object_of(instruction->getOperand(1));
  return !object || is_group_memory(*object);
}

}  // namespace crosswarp::ir

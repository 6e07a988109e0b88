#include "compiler/cpu/width.hpp"

#include <llvm/IR/InstIterator.h>

#include "compiler/cpu/analysis/shape_analysis.hpp"
#include "compiler/cpu/analysis/walk.hpp"
#include "compiler/cpu/prepare/addresses.hpp"
#include "compiler/cpu/prepare/yields.hpp"
#include "compiler/cpu/widen/access_groups.hpp"
#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;

// A loop that carries this many floats has room for two registers of lanes, or for one. With
// fewer, more lanes pay: they have work to do while one register's lanes wait for a result.
constexpr unsigned several_carried = 4;
constexpr unsigned many_carried = 12;
// A gather costs about as much for each lane as this many scalar instructions.
constexpr unsigned instructions_per_gather = 8;
constexpr unsigned long_kernel = 1000;  // Instructions.
constexpr int many_divergent_loops = 16;

unsigned most_carried_floats(llvm::Function& kernel) {
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  unsigned most = 0;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    most = std::max<unsigned>(most, llvm::count_if(loop->getHeader()->phis(), [](auto& phi) {
                                return phi.getType()->isFloatingPointTy();
                              }));
  }
  return most;
}

bool is_mostly_own_walks(const llvm::Loop& loop, const ShapeAnalysis& analysis) {
  if (!analysis.control().region(loop.getHeader()).is_divergent_loop) return false;
  std::size_t size = 0;
  std::size_t gathers = 0;
  bool walks = false;
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      size += !llvm::isa<llvm::PHINode, llvm::GetElementPtrInst>(instruction);
      if (!is_gather(instruction, analysis)) continue;
      ++gathers;
      walks |= walk_of(address_of(instruction).offset, loop).has_value();
    }
  }
  return walks && size <= gathers * instructions_per_gather;
}

// Unlike a strided loop, whose lanes all end in its last turn or two.
bool ends_anywhere(const llvm::Loop& loop, const ShapeAnalysis& analysis) {
  llvm::SmallVector<llvm::BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  return llvm::any_of(exiting, [&](const llvm::BasicBlock* block) {
    const auto* condition = llvm::dyn_cast<Instruction>(block->getTerminator()->getOperand(0));
    return condition && llvm::any_of(condition->operands(), [&](const llvm::Value* operand) {
             return analysis.shape(operand).is_varying();
           });
  });
}

}  // namespace

bool has_warp_bounds(llvm::Function& kernel) {
  return may_rely_on_lockstep(kernel) || llvm::any_of(llvm::instructions(kernel), [](auto& each) {
           const ir::Intrinsic kind = ir::intrinsic_called(each);
           return kind == ir::Intrinsic::lane || kind == ir::Intrinsic::warp ||
                  (ir::is_warp_operation(kind) && kind != ir::Intrinsic::opaque_zero);
         });
}

unsigned choose_width(llvm::Function& kernel, const VectorUnit& unit) {
  const unsigned carried = most_carried_floats(kernel);
  if (carried < several_carried) return warp_size;
  return std::clamp(unit.bytes / (carried < many_carried ? 2 : 4), 8U, warp_size);
}

bool is_quicker_unwidened(llvm::Function& thread, unsigned width) {
  if (llvm::any_of(llvm::instructions(thread), is_stop)) return false;
  const ShapeAnalysis analysis(thread, width);
  auto loops = analysis.control().loops().getLoopsInPreorder();
  llvm::erase_if(loops, [](const llvm::Loop* loop) { return !loop->isInnermost(); });
  return !loops.empty() && llvm::all_of(loops, [&](const llvm::Loop* loop) {
    return is_mostly_own_walks(*loop, analysis);
  });
}

bool is_too_divergent_to_widen(llvm::Function& thread, unsigned width) {
  if (thread.getInstructionCount() < long_kernel) return false;
  const ShapeAnalysis analysis(thread, width);
  return llvm::count_if(analysis.control().loops().getLoopsInPreorder(),
                        [&](const llvm::Loop* loop) { return ends_anywhere(*loop, analysis); }) >=
         many_divergent_loops;
}

}  // namespace crosswarp::cpu

#include "compiler/cpu/warp_loops.hpp"

#include <llvm/IR/InstIterator.h>

#include "compiler/cpu/analysis/stages.hpp"
#include "compiler/cpu/frame.hpp"
#include "compiler/cpu/hoist.hpp"
#include "compiler/cpu/idle_warps.hpp"
#include "compiler/cpu/thread_function.hpp"
#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

struct EachWarp {
  unsigned count;
  std::uint64_t private_bytes;
  std::uint64_t frame_bytes;
};

bool has_work_for_each_warp(const Stage& stage, const ValueSet& warps_own) {
  return llvm::any_of(stage.blocks, [&](const BasicBlock* block) {
    return llvm::any_of(*block, [&](const Instruction& instruction) {
      return instruction.mayWriteToMemory() || warps_own.contains(&instruction);
    });
  });
}

void repeat_for_each_warp(const Stage& stage, const EachWarp& each) {
  BasicBlock* first = stage.blocks.front();
  BasicBlock* last = stage.blocks.back();
  const llvm::Function& function = *first->getParent();
  const Blocks blocks(llvm::from_range, stage.blocks);
  llvm::IRBuilder<> builder(first, first->begin());
  llvm::PHINode* warp = builder.CreatePHI(builder.getInt32Ty(), 2);
  const auto replace = [&](Context which, Value* own) {
    context(function, which)->replaceUsesWithIf(own, [&](const llvm::Use& use) {
      auto* user = llvm::cast<Instruction>(use.getUser());
      return user != own && blocks.contains(user->getParent());
    });
  };
  const auto replace_memory = [&](Context which, std::uint64_t bytes) {
    Value* offset =
        builder.CreateMul(builder.CreateZExt(warp, builder.getInt64Ty()), builder.getInt64(bytes));
    replace(which, builder.CreatePtrAdd(context(function, which), offset));
  };
  replace(Context::warp, warp);
  replace_memory(Context::private_memory, each.private_bytes);
  replace_memory(Context::frame, each.frame_bytes);

  Instruction* end = last->getTerminator();
  builder.SetInsertPoint(end);
  Value* next = builder.CreateNUWAdd(warp, builder.getInt32(1));
  builder.CreateCondBr(builder.CreateICmpULT(next, builder.getInt32(each.count)), first,
                       end->getSuccessor(0));
  end->eraseFromParent();
  mark_loop_over_warps(*last->getTerminator());
  warp->addIncoming(builder.getInt32(0), stage.head);
  warp->addIncoming(next, last);
}

}  // namespace

std::optional<StateMachine> loop_over_warps(llvm::Function& warp, unsigned warps,
                                            std::uint64_t private_bytes) {
  std::optional<Stages> found = find_stages(warp);
  if (!found) return {};
  for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(warp))) {
    if (ir::intrinsic_called(instruction) == ir::Intrinsic::barrier) instruction.eraseFromParent();
  }
  const EachWarp each{warps, private_bytes, keep_between_stages(warp, *found)};
  std::erase_if(found->stages, [&](const Stage& stage) {
    return !has_work_for_each_warp(stage, found->warps_own);
  });
  for (const Stage& stage : found->stages) repeat_for_each_warp(stage, each);
  hoist_launch_constants(warp);  // A bound that is loaded in a loop would seem to vary.
  skip_idle_warps(warp, found->stages, warps);
  return StateMachine{.warp = &warp, .frame_bytes = each.frame_bytes, .runs_all_warps = true};
}

}  // namespace crosswarp::cpu

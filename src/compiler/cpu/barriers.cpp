#include "compiler/cpu/barriers.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/cpu/frame.hpp"
#include "compiler/cpu/thread_function.hpp"
#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;

struct Stop {
  BasicBlock* before;
  BasicBlock* resume;
  std::uint32_t state;
};

llvm::Function& returning_state(llvm::Function& warp) {
  auto* type = llvm::FunctionType::get(llvm::Type::getInt32Ty(warp.getContext()),
                                       warp.getFunctionType()->params(), false);
  auto* machine = llvm::Function::Create(type, warp.getLinkage(), "machine", warp.getParent());
  for (llvm::Argument& argument : warp.args()) {
    argument.replaceAllUsesWith(machine->getArg(argument.getArgNo()));
  }
  machine->splice(machine->end(), &warp);
  warp.eraseFromParent();
  return *machine;
}

void return_from(BasicBlock& block, std::uint32_t state) {
  block.getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(&block);
  builder.CreateRet(builder.getInt32(state));
}

llvm::SmallVector<Stop> split_blocks(llvm::Function& warp) {
  llvm::SmallVector<std::pair<Instruction*, std::uint32_t>> calls;
  for (Instruction& instruction : llvm::instructions(warp)) {
    const ir::Intrinsic kind = ir::intrinsic_called(instruction);
    if (kind == ir::Intrinsic::barrier) calls.emplace_back(&instruction, at_barrier);
    if (kind == ir::Intrinsic::yield) calls.emplace_back(&instruction, at_yield);
  }
  llvm::SmallVector<Stop> stops;
  for (const auto& [call, kind] : calls) {
    BasicBlock* before = call->getParent();
    const auto number = static_cast<std::uint32_t>(stops.size() + 1);
    stops.push_back({before, before->splitBasicBlock(call, "resume"), number << 2 | kind});
    call->eraseFromParent();
  }
  return stops;
}

}  // namespace

StateMachine split_at_barriers(llvm::Function& widened) {
  llvm::Function& warp = returning_state(widened);
  for (BasicBlock& block : warp) {
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) return_from(block, 0);
  }
  BasicBlock& entry = warp.getEntryBlock();
  BasicBlock* start = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca(), "start");
  const auto stops = split_blocks(warp);
  if (stops.empty()) return {.warp = &warp};

  Blocks resumes;
  for (const Stop& stop : stops) resumes.insert(stop.resume);
  const std::uint64_t frame_bytes = keep_live_values(warp, resumes);
  entry.getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(&entry);
  llvm::SwitchInst* dispatch = builder.CreateSwitch(context(warp, Context::state), start);
  for (const Stop& stop : stops) {
    return_from(*stop.before, stop.state);
    dispatch->addCase(builder.getInt32(stop.state), stop.resume);
  }
  return {.warp = &warp, .start_state = at_yield, .frame_bytes = frame_bytes};
}

}  // namespace crosswarp::cpu

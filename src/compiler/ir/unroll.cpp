#include "compiler/ir/unroll.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include "compiler/ir/intrinsics.hpp"

namespace crosswarp::ir {
namespace {

// Limits on the unrolled size, in instructions.
constexpr unsigned plain_budget = 160;
constexpr unsigned enabling_budget = 400;
// An array with more bytes than this would not stay in registers anyway.
constexpr unsigned promotable_bytes = 64;

bool gains_from_constant_index(const llvm::Instruction& instruction) {
  if (intrinsic_called(instruction) == Intrinsic::shuffle) return true;
  const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
  if (!element || element->hasAllConstantIndices()) return false;
  const llvm::Value* object = llvm::getUnderlyingObject(element);
  // In a function that is yet to be inlined, a private array arrives as an argument.
  if (llvm::isa<llvm::Argument>(object)) return object->getType()->getPointerAddressSpace() == 0;
  const auto* array = llvm::dyn_cast<llvm::AllocaInst>(object);
  if (!array) return false;
  const auto size = array->getAllocationSize(instruction.getDataLayout());
  return size && size->getFixedValue() <= promotable_bytes;
}

bool is_worth_unrolling(const llvm::Loop& loop, std::uint64_t trips) {
  std::uint64_t size = 0;
  unsigned budget = plain_budget;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      // A barrier costs far more than the loop around it, and each copy is one more state.
      if (intrinsic_called(instruction) == Intrinsic::barrier) return false;
      if (gains_from_constant_index(instruction)) budget = enabling_budget;
      if (!llvm::isa<llvm::PHINode, llvm::CastInst, llvm::GetElementPtrInst, llvm::BranchInst,
                     llvm::LifetimeIntrinsic>(instruction)) {
        ++size;
      }
    }
  }
  return trips == 1 || size * trips <= budget;
}

}  // namespace

bool unroll_small_loops(llvm::Function& function) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  llvm::AssumptionCache assumptions(function);
  const llvm::TargetLibraryInfoImpl known_functions{llvm::Triple()};
  llvm::TargetLibraryInfo library(known_functions);
  llvm::ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  const llvm::TargetTransformInfo costs(function.getDataLayout());
  llvm::OptimizationRemarkEmitter remarks(&function);

  auto innermost = loops.getLoopsInPreorder();
  llvm::erase_if(innermost, [](const llvm::Loop* loop) { return !loop->isInnermost(); });
  bool changed = false;
  for (llvm::Loop* loop : innermost) {
    if (!loop->isLoopSimplifyForm() || !loop->isLoopExiting(loop->getLoopLatch())) continue;
    const unsigned trips = evolution.getSmallConstantTripCount(loop, loop->getLoopLatch());
    if (trips == 0 || !is_worth_unrolling(*loop, trips)) continue;
    llvm::UnrollLoopOptions options{};
    options.Count = trips;
    changed |= llvm::UnrollLoop(loop, options, &loops, &evolution, &dominators, &assumptions,
                                &costs, &remarks, true) == llvm::LoopUnrollResult::FullyUnrolled;
  }
  return changed;
}

}  // namespace crosswarp::ir

#include "compiler/ir/unroll.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::ir {
namespace {

// Limits on the unrolled size, in instructions.
constexpr unsigned plain_budget = 160;
constexpr unsigned enabling_budget = 400;
constexpr unsigned crowded_values = 12;
// An array with more bytes than this would not stay in registers anyway.
constexpr unsigned promotable_bytes = 64;

bool gains_from_constant_index(const llvm::Instruction* instruction) {
  if (intrinsic_called(*instruction) == Intrinsic::shuffle) return true;
  const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(instruction);
  if (!element || element->hasAllConstantIndices()) return false;
  const llvm::Value* object = llvm::getUnderlyingObject(element);
  // In a function that is yet to be inlined, a private array arrives as an argument.
  if (llvm::isa<llvm::Argument>(object)) return object->getType()->getPointerAddressSpace() == 0;
  const auto* array = llvm::dyn_cast<llvm::AllocaInst>(object);
  if (!array) return false;
  const auto size = array->getAllocationSize(instruction->getDataLayout());
  return size && size->getFixedValue() <= promotable_bytes;
}

auto instructions_in(const llvm::Loop& loop) {
  llvm::SmallVector<llvm::Instruction*> instructions;
  for (llvm::BasicBlock* block : loop.blocks()) {
    llvm::append_range(instructions, llvm::make_pointer_range(*block));
  }
  return instructions;
}

std::uint64_t size_of(const llvm::Loop& loop) {
  std::uint64_t size = 0;
  for (const llvm::Instruction* instruction : instructions_in(loop)) {
    // A barrier costs far more than the loop around it, and each copy is one more state.
    if (intrinsic_called(*instruction) == Intrinsic::barrier) return enabling_budget;
    size += !llvm::isa<llvm::PHINode, llvm::CastInst, llvm::GetElementPtrInst, llvm::BranchInst,
                       llvm::LifetimeIntrinsic>(instruction);
  }
  return size;
}

unsigned copies_if_small(const llvm::Loop& loop, unsigned trips, llvm::ScalarEvolution&) {
  const bool enables = llvm::any_of(instructions_in(loop), gains_from_constant_index);
  const bool fits = size_of(loop) * trips <= (enables ? enabling_budget : plain_budget);
  return trips == 1 || fits ? trips : 0;
}

bool walks_by_one(llvm::Instruction& access, const llvm::Loop& loop,
                  llvm::ScalarEvolution& evolution) {
  llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
  if (!pointer || llvm::isa_and_nonnull<llvm::AllocaInst>(object_of(pointer))) return false;
  llvm::Type* word = llvm::Type::getInt32Ty(access.getContext());
  const auto* walk = llvm::dyn_cast<llvm::SCEVAddRecExpr>(
      evolution.getTruncateExpr(evolution.removePointerBase(evolution.getSCEV(pointer)), word));
  return walk && walk->getLoop() == &loop &&
         walk->getStepRecurrence(evolution) == evolution.getConstant(word, accessed_bytes(access));
}

// Accumulators that do not fit in registers are copied through memory at the end of each turn.
unsigned copies_if_crowded(const llvm::Loop& loop, unsigned trips) {
  if (llvm::range_size(loop.getHeader()->phis()) < crowded_values) return 0;
  unsigned copies = std::min<std::uint64_t>(trips, enabling_budget / size_of(loop));
  while (copies > 1 && trips % copies != 0) --copies;
  return copies > 1 ? copies : 0;
}

// Enough for 16 bytes where that fits: more would not stay in registers.
unsigned copies_if_sequential(const llvm::Loop& loop, unsigned trips,
                              llvm::ScalarEvolution& evolution) {
  if (const unsigned copies = copies_if_crowded(loop, trips)) return copies;
  unsigned copies = 0;
  for (llvm::Instruction* access : instructions_in(loop)) {
    if (walks_by_one(*access, loop, evolution))
      copies = std::max(copies, accessed_bytes(*access) < 4 ? 8U : 4U);
  }
  for (; copies >= 4; copies /= 2) {
    if (trips % copies == 0 && size_of(loop) * copies <= plain_budget) return copies;
  }
  return 0;
}

using Policy = unsigned (*)(const llvm::Loop&, unsigned trips, llvm::ScalarEvolution&);

bool unroll_innermost_loops(llvm::Function& function, Policy copies_of) {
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
    llvm::UnrollLoopOptions options{};
    options.Count = trips == 0 ? 0 : copies_of(*loop, trips, evolution);
    if (options.Count == 0) continue;
    changed |= llvm::UnrollLoop(loop, options, &loops, &evolution, &dominators, &assumptions,
                                &costs, &remarks, true) != llvm::LoopUnrollResult::Unmodified;
  }
  return changed;
}

}  // namespace

bool unroll_small_loops(llvm::Function& function) {
  return unroll_innermost_loops(function, copies_if_small);
}

void unroll_sequential_loops(llvm::Function& function) {
  unroll_innermost_loops(function, copies_if_sequential);
}

}  // namespace crosswarp::ir

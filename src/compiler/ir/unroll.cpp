#include "compiler/ir/unroll.hpp"

#include <llvm/ADT/SetVector.h>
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

#include "compiler/ir/convergence.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::ir {
namespace {

// Limits on the unrolled size, in instructions.
constexpr unsigned plain_budget = 160;
constexpr unsigned enabling_budget = 400;
constexpr unsigned addressing_budget = 1600;
constexpr unsigned crowded_values = 12;
constexpr unsigned max_addresses = 8;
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

bool may_hold_addresses(const llvm::Type* type) {
  return type->isPointerTy() || type->isIntegerTy(32) || type->isIntegerTy(64) ||
         llvm::any_of(type->subtypes(), may_hold_addresses);
}

// What goes through a private array is no longer known to be the same in all lanes, or to step
// with them. An index or a pointer would then make each access a gather.
bool indexes_addresses(llvm::Instruction& instruction, const llvm::Loop& loop,
                       llvm::ScalarEvolution& evolution) {
  if (!llvm::isa<llvm::GetElementPtrInst>(instruction)) return false;
  const auto* array = llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(&instruction));
  const auto size = array ? array->getAllocationSize(array->getDataLayout()) : std::nullopt;
  if (!size || size->getFixedValue() > 2 * promotable_bytes ||
      !may_hold_addresses(array->getAllocatedType())) {
    return false;
  }
  const auto* walk = llvm::dyn_cast<llvm::SCEVAddRecExpr>(
      evolution.removePointerBase(evolution.getSCEV(&instruction)));
  return walk && walk->getLoop() == &loop && llvm::isa<llvm::SCEVConstant>(walk->getStart());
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

unsigned copies_if_small(const llvm::Loop& loop, unsigned trips, llvm::ScalarEvolution& evolution) {
  if (trips == 0) return 0;
  const auto instructions = instructions_in(loop);
  const std::uint64_t size = size_of(loop) * trips;
  const auto addresses = [&](auto* each) { return indexes_addresses(*each, loop, evolution); };
  if (trips == 1 || (trips <= max_addresses && size <= addressing_budget &&
                     llvm::any_of(instructions, addresses))) {
    return trips;
  }
  const bool enables = llvm::any_of(instructions, gains_from_constant_index);
  return loop.isInnermost() && size <= (enables ? enabling_budget : plain_budget) ? trips : 0;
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
unsigned copies_for_walks(const llvm::Loop& loop,
                          llvm::function_ref<bool(llvm::Instruction&)> walks, unsigned divided) {
  unsigned copies = 0;
  for (llvm::Instruction* access : instructions_in(loop)) {
    if (walks(*access)) copies = std::max(copies, accessed_bytes(*access) < 4 ? 8U : 4U);
  }
  for (; copies >= 4; copies /= 2) {
    if (divided % copies == 0 && size_of(loop) * copies <= plain_budget) return copies;
  }
  return 0;
}

unsigned copies_if_sequential(const llvm::Loop& loop, unsigned trips,
                              llvm::ScalarEvolution& evolution) {
  if (!loop.isInnermost() || trips == 0) return 0;
  if (const unsigned copies = copies_if_crowded(loop, trips)) return copies;
  return copies_for_walks(
      loop, [&](llvm::Instruction& access) { return walks_by_one(access, loop, evolution); },
      trips);
}

bool depends_on_lane(llvm::Value* value) {
  llvm::SmallSetVector<llvm::Value*, 32> sources;
  sources.insert(value);
  for (std::size_t next = 0; next < sources.size(); ++next) {
    auto* source = llvm::dyn_cast<llvm::Instruction>(sources[next]);
    if (!source) continue;
    if (intrinsic_called(*source) == Intrinsic::lane) return true;
    sources.insert(source->op_begin(), source->op_end());
  }
  return false;
}

unsigned copies_if_own_walk(const llvm::Loop& loop, unsigned trips,
                            llvm::ScalarEvolution& evolution) {
  if (loop.getNumBlocks() != 1 || (trips != 0 && trips < 16)) return 0;
  const auto instructions = instructions_in(loop);
  // Lanes may take their last few turns at different times.
  if (llvm::any_of(instructions, needs_lanes_in_step)) return 0;
  return copies_for_walks(
      loop,
      [&](llvm::Instruction& access) {
        return walks_by_one(access, loop, evolution) && depends_on_lane(*address_operand(access));
      },
      0);
}

// As in `for (i = 0; i < 4 && first + i < n; ++i)`, a loop may also end sooner.
unsigned trips_of(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  const unsigned counted = evolution.getSmallConstantTripCount(&loop, loop.getLoopLatch());
  const unsigned most = counted == 0 ? evolution.getSmallConstantMaxTripCount(&loop) : 0;
  const bool enables = most > 1 && most <= max_addresses &&
                       llvm::any_of(instructions_in(loop), [&](llvm::Instruction* each) {
                         return indexes_addresses(*each, loop, evolution);
                       });
  return enables ? most : counted;
}

/// `trips` is zero if it is not known.
using Policy = unsigned (*)(const llvm::Loop&, unsigned trips, llvm::ScalarEvolution&);

bool unroll_loops(llvm::Function& function, Policy copies_of) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  llvm::AssumptionCache assumptions(function);
  const llvm::TargetLibraryInfoImpl known_functions{llvm::Triple()};
  llvm::TargetLibraryInfo library(known_functions);
  llvm::ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  const llvm::TargetTransformInfo costs(function.getDataLayout());
  llvm::OptimizationRemarkEmitter remarks(&function);

  // Inner loops go first. A loop that has changed within waits for the next call, to be tidied.
  llvm::SmallPtrSet<const llvm::Loop*, 8> changed_within;
  bool changed = false;
  const auto outermost_first = loops.getLoopsInPreorder();
  for (llvm::Loop* loop : llvm::reverse(outermost_first)) {
    if (changed_within.contains(loop)) continue;
    if (!loop->isLoopSimplifyForm() || !loop->isLoopExiting(loop->getLoopLatch())) continue;
    const unsigned trips = trips_of(*loop, evolution);
    llvm::UnrollLoopOptions options{};
    options.Count = copies_of(*loop, trips, evolution);
    if (options.Count == 0) continue;
    options.Runtime = options.AllowExpensiveTripCount = trips == 0 || trips % options.Count != 0;
    for (const llvm::Loop* outer = loop; (outer = outer->getParentLoop());) {
      changed_within.insert(outer);
    }
    changed |= llvm::UnrollLoop(loop, options, &loops, &evolution, &dominators, &assumptions,
                                &costs, &remarks, true) != llvm::LoopUnrollResult::Unmodified;
  }
  return changed;
}

}  // namespace

bool unroll_small_loops(llvm::Function& function) {
  return unroll_loops(function, copies_if_small);
}

void unroll_sequential_loops(llvm::Function& function) {
  unroll_loops(function, copies_if_sequential);
}

void unroll_own_walks(llvm::Function& function) { unroll_loops(function, copies_if_own_walk); }

}  // namespace crosswarp::ir

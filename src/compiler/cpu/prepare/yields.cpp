#include "compiler/cpu/prepare/yields.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using ir::Intrinsic;
using llvm::Instruction;
using llvm::Value;

void yield_before(Instruction& place) {
  llvm::IRBuilder<>(&place).CreateCall(&ir::declare(*place.getModule(), Intrinsic::yield));
}

// Whether `value` is computed from an instruction that is `wanted`, through ones that are `open`.
template <class Wanted, class Open>
bool derives_from(Value* value, Wanted wanted, Open open) {
  llvm::SetVector<Value*> sources;
  sources.insert(value);
  for (std::size_t next = 0; next < sources.size(); ++next) {
    auto* instruction = llvm::dyn_cast<Instruction>(sources[next]);
    if (!instruction || !open(*instruction)) continue;
    if (wanted(*instruction)) return true;
    sources.insert(instruction->op_begin(), instruction->op_end());
  }
  return false;
}

bool polls(Instruction& instruction, const llvm::Loop& loop) {
  if (llvm::isa<llvm::LoadInst>(instruction))
    return instruction.isAtomic() || instruction.isVolatile();
  // An update that moves on to another address, or retries with the value that it found, depends on
  // no other warp.
  if (!llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) return false;
  const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction);
  return loop.isLoopInvariant(instruction.getOperand(0)) &&
         (!exchange || loop.isLoopInvariant(exchange->getCompareOperand()));
}

// Any branch counts, not only an exit: it may set a flag that an exit tests.
bool waits_on_memory(const llvm::Loop& loop) {
  return llvm::any_of(loop.blocks(), [&](llvm::BasicBlock* block) {
    return derives_from(
        block->getTerminator(), [&](Instruction& source) { return polls(source, loop); },
        [&](Instruction& source) { return loop.contains(&source); });
  });
}

bool is_launch_size(Instruction& instruction) {
  const Intrinsic kind = ir::intrinsic_called(instruction);
  return (kind == Intrinsic::total_threads || kind == Intrinsic::group_count) &&
         ir::axis_of(llvm::cast<llvm::CallInst>(instruction)) == 0;
}

bool strides_over_launch(const llvm::Loop& loop) {
  const auto is_arithmetic = [](Instruction& source) {
    return !llvm::isa<llvm::PHINode, llvm::LoadInst>(source);
  };
  return llvm::any_of(loop.getHeader()->phis(), [&](llvm::PHINode& phi) {
    auto* next = llvm::dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop.getLoopLatch()));
    return next && !phi.getType()->isFloatingPointTy() &&
           llvm::is_contained(next->operands(), &phi) &&
           derives_from(next, is_launch_size, is_arithmetic);
  });
}

bool has_stop(const llvm::Loop& loop) {
  return llvm::any_of(loop.blocks(),
                      [](const llvm::BasicBlock* block) { return llvm::any_of(*block, is_stop); });
}

// The accesses of `object` of this kind that can run before `later` with no stop between.
template <class Access>
llvm::SmallVector<Instruction*> unfenced(Instruction& later, const Value* object) {
  llvm::SmallVector<Instruction*> found;
  llvm::SetVector<llvm::BasicBlock*> blocks;
  const auto scan_back = [&](Instruction* from, llvm::BasicBlock* block) {
    for (; from; from = from->getPrevNode()) {
      if (is_stop(*from)) return;
      auto* access = llvm::dyn_cast<Access>(from);
      if (access && ir::object_of(access->getPointerOperand()) == object) found.push_back(access);
    }
    blocks.insert_range(llvm::predecessors(block));
  };
  scan_back(&later, later.getParent());
  for (std::size_t next = 0; next < blocks.size(); ++next) {
    scan_back(blocks[next]->getTerminator(), blocks[next]);
  }
  return found;
}

// `s[i] += s[i + step]`: a thread that updates its own element in place overwrites nobody's input.
// Nor does one that compares two elements, and then swaps them.
bool updates_in_place(llvm::StoreInst& store, llvm::ArrayRef<Instruction*> reads) {
  llvm::BasicBlock* block = store.getParent();
  const auto is_written_back = [&](Instruction* read) {
    return llvm::any_of(*block, [&](Instruction& each) {
      return llvm::isa<llvm::StoreInst>(each) && each.getOperand(1) == read->getOperand(0);
    });
  };
  const auto is_just_before = [&](Instruction* read) {
    if (read->getParent() != block &&
        (read->getParent() != block->getSinglePredecessor() || !is_written_back(read))) {
      return false;
    }
    for (; read && read != &store; read = read->getNextNode()) {
      if (ir::is_warp_operation(ir::intrinsic_called(*read))) return false;
    }
    return true;
  };
  return llvm::all_of(reads, is_just_before) && llvm::any_of(reads, [&](Instruction* read) {
           return llvm::getLoadStorePointerOperand(read) == store.getPointerOperand();
         });
}

void protect_readers(llvm::StoreInst& store, const llvm::LoopInfo& loops) {
  const Value* object = ir::object_of(store.getPointerOperand());
  if (!object || !ir::is_group_memory(*object)) return;
  const auto reads = unfenced<llvm::LoadInst>(store, object);
  if (reads.empty() || updates_in_place(store, reads)) return;
  Instruction* place = &store;
  for (const llvm::Loop* loop = loops.getLoopFor(store.getParent()); loop;
       loop = loop->getParentLoop()) {
    if (llvm::any_of(reads, [&](Instruction* read) { return loop->contains(read); })) break;
    place = loop->getLoopPreheader()->getTerminator();
  }
  yield_before(*place);
}

}  // namespace

bool is_stop(const Instruction& instruction) {
  const Intrinsic kind = ir::intrinsic_called(instruction);
  return kind == Intrinsic::barrier || kind == Intrinsic::yield;
}

bool may_rely_on_lockstep(llvm::Function& kernel) {
  // Group parameters may be parts of one array, as CUDA's `extern __shared__` arrays are.
  if (llvm::count_if(kernel.args(), ir::is_group_memory) > 1) return true;
  return llvm::any_of(llvm::instructions(kernel), [](Instruction& access) {
    const llvm::Use* address = ir::address_operand(access);
    const Value* object = address ? ir::object_of(*address) : nullptr;
    if (!object) return address != nullptr;
    if (!ir::is_group_memory(*object))
      return llvm::isa<llvm::StoreInst>(access) && access.isVolatile();
    if (llvm::isa<llvm::LoadInst>(access))
      return !unfenced<llvm::StoreInst>(access, object).empty();
    return access.isAtomic() || !unfenced<llvm::LoadInst>(access, object).empty();
  });
}

Yields insert_yields(llvm::Function& kernel) {
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  Yields yields;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    const bool waits = waits_on_memory(*loop);
    const bool streams = strides_over_launch(*loop) && !has_stop(*loop);
    if (waits || streams) yield_before(*loop->getLoopLatch()->getTerminator());
    yields.for_waiting |= waits;
    yields.for_streaming |= streams;
  }
  for (Instruction& instruction : llvm::instructions(kernel)) {
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) protect_readers(*store, loops);
  }
  return yields;
}

void remove_stops(llvm::Function& kernel) {
  for (Instruction& instruction : llvm::instructions(kernel)) {
    if (!is_stop(instruction)) continue;
    llvm::cast<llvm::CallInst>(instruction)
        .setCalledFunction(&ir::declare(*kernel.getParent(), Intrinsic::warp_barrier));
  }
}

}  // namespace crosswarp::cpu

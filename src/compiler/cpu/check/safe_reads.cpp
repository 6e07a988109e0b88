#include "compiler/cpu/check/safe_reads.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

#include <map>

#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ir/refusal.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;

bool is_barrier(const Instruction& instruction) {
  return ir::intrinsic_called(instruction) == ir::Intrinsic::barrier;
}

struct GroupAccess {
  const llvm::Value* array;  ///< Null if it may be any.
  bool writes;
  std::uint64_t whole_bytes;  ///< The aligned pieces that it never splits.
};

using GroupAccesses = llvm::DenseMap<const Instruction*, GroupAccess>;

GroupAccesses group_accesses(llvm::Function& thread) {
  GroupAccesses accesses;
  for (Instruction& each : llvm::instructions(thread)) {
    const llvm::Use* address = ir::address_operand(each);
    const llvm::Value* array = address ? ir::object_of(*address) : nullptr;
    if (!address || (array && !ir::is_group_memory(*array))) continue;
    const std::uint64_t bytes = ir::accessed_bytes(each);
    const std::uint64_t alignment =
        each.isAtomic() ? bytes : llvm::getLoadStoreAlignment(&each).value();
    accesses[&each] = {array, !llvm::isa<llvm::LoadInst>(each), llvm::MinAlign(bytes, alignment)};
  }
  return accesses;
}

// What threads can reach from these places before their next barrier.
llvm::SmallVector<const Instruction*> reached_from(llvm::ArrayRef<const Instruction*> starts,
                                                   const GroupAccesses& accesses) {
  llvm::SmallVector<const Instruction*> reached;
  llvm::SetVector<const Instruction*> places(starts.begin(), starts.end());
  for (std::size_t next = 0; next < places.size(); ++next) {
    for (const Instruction* each = places[next]; each && !is_barrier(*each);
         each = each->getNextNode()) {
      if (accesses.contains(each)) reached.push_back(each);
      if (!each->isTerminator()) continue;
      for (const llvm::BasicBlock* block : llvm::successors(each)) places.insert(&block->front());
    }
  }
  return reached;
}

llvm::DenseSet<const Instruction*> reads_between_barriers(llvm::Function& thread) {
  const GroupAccesses accesses = group_accesses(thread);
  llvm::DenseMap<const llvm::Value*, std::uint64_t> least_write;
  for (const auto& [instruction, access] : accesses) {
    if (!access.writes) continue;
    std::uint64_t& least = least_write.try_emplace(access.array, access.whole_bytes).first->second;
    least = std::min(least, access.whole_bytes);
  }
  llvm::DenseSet<const Instruction*> safe;
  for (const auto& [instruction, access] : accesses) {
    const std::uint64_t bytes = ir::accessed_bytes(*instruction);
    if (access.array && !access.writes && !instruction->isAtomic() && !instruction->isVolatile() &&
        bytes <= std::min({access.whole_bytes, least_write.lookup_or(access.array, bytes),
                           least_write.lookup_or(nullptr, bytes)})) {
      safe.insert(instruction);
    }
  }

  // Copies of one barrier count as one, as they do for the checker.
  std::map<std::string, llvm::SmallVector<const Instruction*>> starts;
  starts[""].push_back(&thread.getEntryBlock().front());
  for (Instruction& each : llvm::instructions(thread)) {
    if (is_barrier(each)) starts[ir::location_of(each)].push_back(each.getNextNode());
  }
  for (const auto& [location, places] : starts) {
    const auto reached = reached_from(places, accesses);
    llvm::DenseSet<const llvm::Value*> written;
    for (const Instruction* each : reached) {
      if (accesses.at(each).writes) written.insert(accesses.at(each).array);
    }
    for (const Instruction* each : reached) {
      if (written.contains(nullptr) || written.contains(accesses.at(each).array)) safe.erase(each);
    }
  }
  return safe;
}

std::string line_of(const Instruction& instruction) {
  const std::string location = ir::location_of(instruction);
  return location.substr(0, location.rfind(':'));
}

void find_updates(llvm::BasicBlock& block, llvm::DenseSet<const Instruction*>& updates) {
  llvm::SmallDenseMap<const llvm::Value*, const llvm::LoadInst*> reads;
  for (const Instruction& each : block) {
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&each); load && load->isSimple()) {
      reads[load->getPointerOperand()] = load;
    } else if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&each);
               store && store->isSimple()) {
      const llvm::LoadInst* read = reads.lookup(store->getPointerOperand());
      reads.erase(store->getPointerOperand());
      if (read && ir::accessed_bytes(*read) == ir::accessed_bytes(*store) &&
          line_of(*read) == line_of(*store)) {
        updates.insert(read);
        updates.insert(store);
      }
    } else if (each.mayWriteToMemory()) {
      reads.clear();
    }
  }
}

}  // namespace

SafeReads::SafeReads(llvm::Function& thread) : between_barriers(reads_between_barriers(thread)) {
  for (llvm::BasicBlock& block : thread) find_updates(block, updates);
}

}  // namespace crosswarp::cpu

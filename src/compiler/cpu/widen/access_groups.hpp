#pragma once

#include <llvm/ADT/DenseMap.h>

#include <deque>

#include "compiler/cpu/analysis/shape_analysis.hpp"
#include "compiler/cpu/prepare/addresses.hpp"

namespace crosswarp::cpu {

/// Loads, or stores, of one block that differ by constants alone: the components of a `float4`.
struct AccessGroup {
  Address address;                                   ///< Without a constant.
  llvm::SmallVector<llvm::Instruction*, 4> members;  ///< In program order.
  llvm::SmallVector<std::int64_t, 4> fields;         ///< Their constants.

  /// Loads move up to the first, and stores down to the last.
  llvm::Instruction* place() const {
    return llvm::isa<llvm::LoadInst>(members.front()) ? members.front() : members.back();
  }
};

// Groups the accesses that would each be strided or scattered, and together fill whole vectors.
// Every load, store and atomic is in one group, most of them alone.
class AccessGroups {
 public:
  AccessGroups(llvm::Function& thread, const ShapeAnalysis& analysis);

  const AccessGroup& group_of(const llvm::Instruction& access) const {
    return *by_member_.lookup(&access);
  }

 private:
  std::deque<AccessGroup> groups_;
  llvm::DenseMap<const llvm::Instruction*, AccessGroup*> by_member_;
};

/// The size of the vector element that an access moves, or 0 if its type cannot be one.
std::int64_t element_bytes(const llvm::Instruction& access);

/// Whether `root` is in group or private memory, which no other worker touches.
bool is_workers_own(llvm::Value* root);

}  // namespace crosswarp::cpu

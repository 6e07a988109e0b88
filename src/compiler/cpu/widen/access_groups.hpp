#pragma once

#include <llvm/ADT/DenseMap.h>

#include <deque>

#include "compiler/cpu/analysis/ranges.hpp"
#include "compiler/cpu/prepare/addresses.hpp"

namespace crosswarp::cpu {

struct AccessGroup;

/// Groups of loads that are near each other, and share one guard.
struct ReadWindow {
  const AccessGroup* first;
  std::int64_t start;  ///< Bytes from a lane's offset.
  std::int64_t end;
  struct Part {
    std::int64_t start;  ///< Bytes from the leader's offset.
    std::int64_t bytes;
    std::int64_t slot;  ///< Where its copy is, if it needs one, among those of its block.
  };
  llvm::SmallVector<Part, 1> parts{};  ///< One for each segment of the warp.
  /// Later windows whose guards come with this one's. A guard ends the machine code's block, and
  /// what was loaded before it would wait in registers, or be spilled.
  llvm::SmallVector<const ReadWindow*, 2> followers{};
  bool follows = false;
};

/// Loads, or stores, of one block that differ by constants alone: the components of a `float4`.
struct AccessGroup {
  Address address;                                   ///< Without a constant.
  llvm::SmallVector<llvm::Instruction*, 4> members;  ///< In program order.
  llvm::SmallVector<std::int64_t, 4> fields;         ///< Their constants.
  bool is_within = false;  ///< Whether every lane is sure to stay in the array, active or not.
  const ReadWindow* window = nullptr;

  /// Loads move up to the first, and stores down to the last.
  llvm::Instruction* place() const {
    return llvm::isa<llvm::LoadInst>(members.front()) ? members.front() : members.back();
  }
};

// Groups the accesses that would each be strided or scattered, and together fill whole vectors.
// Every load, store and atomic is in one group, most of them alone.
class AccessGroups {
 public:
  AccessGroups(llvm::Function& thread, const ShapeAnalysis& analysis, const Ranges& ranges);

  const AccessGroup& group_of(const llvm::Instruction& access) const {
    return *by_member_.lookup(&access);
  }

 private:
  void group_accesses(llvm::BasicBlock& block, const ShapeAnalysis& analysis);
  void open_windows(llvm::BasicBlock& block, const ShapeAnalysis& analysis);

  std::deque<AccessGroup> groups_;
  std::deque<ReadWindow> windows_;
  llvm::DenseMap<const llvm::Instruction*, AccessGroup*> by_member_;
};

/// The size of the vector element that an access moves, or 0 if its type cannot be one.
std::int64_t element_bytes(const llvm::Instruction& access);

/// Whether it is an access whose lanes have unrelated addresses.
bool is_gather(llvm::Instruction& access, const ShapeAnalysis& analysis);

/// As in `y[k] += x`: the next thing to change memory, if it writes what `load` has read.
llvm::Instruction* store_that_updates(llvm::Instruction& load);

/// The bytes that a global or an argument has for sure.
std::uint64_t least_bytes(const llvm::Value* object);

/// Whether `root` is in group or private memory, which no other worker touches.
bool is_workers_own(llvm::Value* root);

}  // namespace crosswarp::cpu

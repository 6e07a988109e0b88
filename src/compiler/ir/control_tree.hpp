#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <deque>

namespace crosswarp::ir {

/// Which of its parent's lanes reach a region.
enum class Arrival : std::uint8_t { all, all_or_none, some };

// A block and all that it dominates. A warp runs the block, then each child that any lane has
// reached, in order; so lanes that parted meet again at the first block that they share.
struct Region {
  llvm::BasicBlock* block = nullptr;
  const llvm::Loop* loop = nullptr;  ///< Set if the block is a loop's header.
  llvm::SmallVector<Region*, 2> children;
  llvm::SmallVector<Region*, 1> after_loop;  ///< Children that run once the loop has ended.

  Arrival arrival = Arrival::all;
  bool is_divergent_join = false;  ///< Lanes may come by different edges, or at different times.
  bool is_divergent_loop = false;  ///< Lanes may leave the loop in different iterations.
};

/// Needs reducible control flow with simplified loops, and no switch.
class ControlTree {
 public:
  explicit ControlTree(llvm::Function& function);

  const Region& root() const { return regions_.front(); }
  const Region& region(const llvm::BasicBlock* block) const { return *by_block_.lookup(block); }
  const llvm::LoopInfo& loops() const { return loops_; }

  /// In reverse post-order.
  const std::deque<Region>& regions() const { return regions_; }

  /// Updates the regions for a set of divergent branches that only grows.
  void trace_divergence(llvm::function_ref<bool(const llvm::BasicBlock&)> is_divergent);

 private:
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::deque<Region> regions_;
  llvm::DenseMap<const llvm::BasicBlock*, Region*> by_block_;
};

}  // namespace crosswarp::ir

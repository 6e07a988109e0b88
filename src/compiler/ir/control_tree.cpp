#include "compiler/ir/control_tree.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace crosswarp::ir {
namespace {

using Targets = llvm::SmallPtrSet<Region*, 4>;

// The regions that lanes may be waiting at, each with the others that may hold lanes at once.
using Waiting = llvm::SmallMapVector<Region*, Targets, 4>;

void hold_lanes_together(Waiting& waiting, Region* a, Region* b) {
  if (a == b) {
    a->is_divergent_join = true;
    return;
  }
  waiting[a].insert(b);
  waiting[b].insert(a);
}

// Removes `region`, and returns the regions that may hold lanes while it does.
Targets take(Waiting& waiting, Region* region) {
  Targets others = waiting.lookup(region);
  waiting.erase(region);
  for (auto& [target, companions] : waiting) companions.erase(region);
  return others;
}

class Tracer {
 public:
  Tracer(const llvm::DenseMap<const llvm::BasicBlock*, Region*>& regions,
         llvm::function_ref<bool(const llvm::BasicBlock&)> is_divergent)
      : regions_(regions), is_divergent_(is_divergent) {}

  // Returns where the lanes that enter `region` may be once it has run.
  Waiting trace(Region& region) {
    Waiting waiting;
    for (const llvm::BasicBlock* next : llvm::successors(region.block)) {
      waiting[regions_.lookup(next)];
    }
    if (waiting.size() == 2 && is_divergent_(*region.block)) {
      hold_lanes_together(waiting, waiting.front().first, waiting.back().first);
    }
    trace_children(region.children, waiting);
    if (!region.loop) return waiting;

    region.is_divergent_loop |= !take(waiting, &region).empty();
    if (region.is_divergent_loop) {
      const llvm::SmallVector<Region*> exits(llvm::make_first_range(waiting));
      for (Region* a : exits) {
        for (Region* b : exits) hold_lanes_together(waiting, a, b);
      }
    }
    trace_children(region.after_loop, waiting);
    return waiting;
  }

 private:
  void trace_children(llvm::ArrayRef<Region*> children, Waiting& waiting) {
    for (Region* child : children) {
      const Targets elsewhere = take(waiting, child);
      child->arrival = waiting.empty()     ? Arrival::all
                       : elsewhere.empty() ? Arrival::all_or_none
                                           : Arrival::some;
      for (const auto& [target, companions] : trace(*child)) {
        waiting[target].insert_range(companions);
        for (Region* other : elsewhere) hold_lanes_together(waiting, target, other);
      }
    }
  }

  const llvm::DenseMap<const llvm::BasicBlock*, Region*>& regions_;
  llvm::function_ref<bool(const llvm::BasicBlock&)> is_divergent_;
};

}  // namespace

ControlTree::ControlTree(llvm::Function& function) : dominators_(function), loops_(dominators_) {
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    Region& region = regions_.emplace_back();
    region.block = block;
    if (loops_.isLoopHeader(block)) region.loop = loops_.getLoopFor(block);
    by_block_[block] = &region;
    if (block->isEntryBlock()) continue;

    const llvm::BasicBlock* dominator = dominators_.getNode(block)->getIDom()->getBlock();
    const llvm::Loop* left = nullptr;
    for (const llvm::Loop* loop = loops_.getLoopFor(dominator); loop && !loop->contains(block);
         loop = loop->getParentLoop()) {
      left = loop;
    }
    if (left) {
      by_block_[left->getHeader()]->after_loop.push_back(&region);
    } else {
      by_block_[dominator]->children.push_back(&region);
    }
  }
}

void ControlTree::trace_divergence(llvm::function_ref<bool(const llvm::BasicBlock&)> is_divergent) {
  Tracer(by_block_, is_divergent).trace(regions_.front());
}

}  // namespace crosswarp::ir

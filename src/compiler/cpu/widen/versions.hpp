#pragma once

#include <llvm/ADT/DenseSet.h>

#include "compiler/cpu/analysis/shape_analysis.hpp"

namespace crosswarp::cpu {

// Chooses the divergent code that gets a second, unmasked version for full warps. That pays where
// lanes access memory, and it costs compile time, so the copies have a budget.
class Versions {
 public:
  explicit Versions(const ShapeAnalysis& analysis);

  /// Whether to test for a full mask on entering the region.
  bool splits_region(const Region& region) const { return regions_.contains(&region); }

  /// Whether to run the region's loop unmasked until a lane leaves.
  bool splits_loop(const Region& region) const { return loops_.contains(&region); }

 private:
  llvm::DenseSet<const Region*> regions_;
  llvm::DenseSet<const Region*> loops_;
};

}  // namespace crosswarp::cpu

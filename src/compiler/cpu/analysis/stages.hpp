#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Function.h>

#include <optional>
#include <vector>

namespace crosswarp::cpu {

using ValueSet = llvm::DenseSet<const llvm::Value*>;

/// Code that each warp can run whole before the next one starts. All warps leave it the same way.
struct Stage {
  llvm::BasicBlock* head = nullptr;             ///< Has only phis, and is not one of `blocks`.
  llvm::SmallVector<llvm::BasicBlock*> blocks;  ///< From its one entry to its one exit.
};

struct Stages {
  std::vector<Stage> stages;
  ValueSet warps_own;  ///< The values that may differ between a group's warps.
};

/// The values, blocks and branches of a widened kernel that may differ between a group's warps.
ValueSet find_warps_own(llvm::Function& warp);

// Cuts a widened kernel at its barriers, and at the branches that lead to or round them. Gives
// nothing if warps may take such a branch differently, or yield. It may split blocks even then.
std::optional<Stages> find_stages(llvm::Function& warp);

}  // namespace crosswarp::cpu

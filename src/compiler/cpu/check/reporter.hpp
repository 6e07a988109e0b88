#pragma once

#include <llvm/IR/IRBuilder.h>

#include <vector>

#include "core/check_site.hpp"

namespace crosswarp::cpu {

/// Writes the calls that tell the checker of events, and keeps their sites.
class Reporter {
 public:
  explicit Reporter(llvm::Function& checked) : thread(checked), builder(checked.getContext()) {}

  llvm::Function& thread;
  llvm::IRBuilder<> builder;
  std::vector<CheckSite> sites;

  /// `values` are the `CheckCall`'s `origin`, which is uniform, `first` and `second`, as far as the
  /// event has them. With a `condition`, a warp only reports if that holds in one of its lanes.
  void report(CheckSite site, llvm::ArrayRef<llvm::Value*> values = {},
              llvm::Value* condition = nullptr);

  /// The bits of a scalar of up to 64.
  llvm::Value* word(llvm::Value* value);
};

}  // namespace crosswarp::cpu

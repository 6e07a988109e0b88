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
  /// event has them.
  void report(CheckSite site, llvm::ArrayRef<llvm::Value*> values = {});

  /// The bits of a scalar of up to 64.
  llvm::Value* word(llvm::Value* value);
};

}  // namespace crosswarp::cpu

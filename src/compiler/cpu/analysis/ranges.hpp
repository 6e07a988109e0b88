#pragma once

#include <llvm/IR/ConstantRange.h>

#include "compiler/cpu/analysis/shape_analysis.hpp"

namespace crosswarp::cpu {

// The interval of each integer in every lane, active or not, so that a guard can be left out.
// LLVM's own analyses would assume that the kernel never overflows, and that only active lanes
// matter. This one believes no flag, and no branch but a loop's own uniform test.
class Ranges {
 public:
  Ranges(llvm::Function& thread, const ShapeAnalysis& shapes)
      : Ranges(thread, shapes.width(), shapes.control().loops(), &shapes) {}

  /// For active lanes alone. Needs simplified loops.
  static Ranges of_one_thread(llvm::Function& thread, unsigned width);

  llvm::ConstantRange of(const llvm::Value* integer) const;

  /// Whether a far test always gives its offset.
  bool is_near(const llvm::Instruction& far_test) const;

 private:
  Ranges(llvm::Function& thread, unsigned width, const llvm::LoopInfo& loops,
         const ShapeAnalysis* shapes);

  llvm::ConstantRange compute(const llvm::Instruction& instruction) const;
  llvm::ConstantRange of_phi(const llvm::PHINode& phi, const llvm::LoopInfo& loops) const;
  llvm::ConstantRange of_counter(const llvm::PHINode& phi, const llvm::Loop& loop) const;

  unsigned width_;
  const ShapeAnalysis* shapes_;
  llvm::DenseMap<const llvm::Value*, llvm::ConstantRange> ranges_;
};

}  // namespace crosswarp::cpu

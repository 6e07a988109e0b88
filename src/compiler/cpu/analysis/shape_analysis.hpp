#pragma once

#include <llvm/ADT/DenseMap.h>

#include "compiler/cpu/analysis/shape.hpp"
#include "compiler/ir/control_tree.hpp"

namespace crosswarp::cpu {

using ir::Arrival;
using ir::ControlTree;
using ir::Region;

// The shape of every value, and the divergence that follows from them. Needs LCSSA form.
// A shape holds of the lanes that are active, so a stride survives inside a divergent loop.
class ShapeAnalysis {
 public:
  ShapeAnalysis(llvm::Function& thread, unsigned width);

  unsigned width() const { return width_; }
  const ControlTree& control() const { return control_; }

  Shape shape(const llvm::Value* value) const;

  // The shape that a value has in most warps, which is worth a test at run time: `min(i, n - 1)`
  // and `i % n` usually step as `i` does.
  Shape likely_shape(const llvm::Value* value) const;

 private:
  bool update_shapes();
  Shape phi_shape(const llvm::PHINode& phi) const;
  Shape guess(const llvm::Instruction& instruction) const;

  unsigned width_;
  ControlTree control_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
  llvm::DenseMap<const llvm::Value*, Shape> guesses_;
};

}  // namespace crosswarp::cpu

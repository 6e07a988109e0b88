#pragma once

#include <llvm/ADT/DenseMap.h>

#include "compiler/ir/control_tree.hpp"
#include "core/ptx_abi.hpp"

namespace crosswarp::ptx {

using ir::Arrival;
using ir::Region;

enum class Scope : std::uint8_t { warp, block };

/// Finds where the threads of a warp, or of a block, may part. It needs what `ControlTree` needs,
/// and LCSSA form.
class Divergence {
 public:
  Divergence(llvm::Function& entry, const Variant& variant, Scope scope);

  const Region& root() const { return tree_.root(); }

 private:
  enum class Spread : std::uint8_t {
    none,
    low_bits,  ///< Values differ only in the bits that number a warp's lanes.
    any,
  };

  Spread spread_of(const llvm::Value* value) const { return spreads_.lookup(value); }
  Spread derive(const llvm::Instruction& instruction) const;
  Spread derive_call(const llvm::CallInst& call) const;
  Spread derive_from_low_bits(const llvm::Instruction& instruction) const;
  Spread of_thread_register(int axis) const;

  ir::ControlTree tree_;
  std::array<std::uint32_t, 3> block_;
  Scope scope_;
  llvm::DenseMap<const llvm::Value*, Spread> spreads_;
};

}  // namespace crosswarp::ptx

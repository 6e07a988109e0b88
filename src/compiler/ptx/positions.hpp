#pragma once

#include <array>

#include "compiler/ptx/parameters.hpp"

namespace crosswarp::ptx {

using Triple = std::array<llvm::Value*, 3>;

/// A thread's place in its block, which is all that the hardware knows.
class BlockShape {
 public:
  BlockShape(llvm::IRBuilder<>& builder, const Variant& variant);

  const Triple& thread() const { return thread_; }
  const Triple& size() const { return size_; }
  llvm::Value* threads() const { return threads_; }

  /// The thread's number, x fastest, as the hardware fills its warps.
  llvm::Value* index(llvm::IRBuilder<>& builder) const;

  /// The lanes that the thread's warp has.
  llvm::Value* lanes(llvm::IRBuilder<>& builder) const;

 private:
  Triple thread_{};
  Triple size_{};
  llvm::Value* threads_;
};

/// The block's position in the driver's grid, and that grid's size.
Triple block_position(llvm::IRBuilder<>& builder);
Triple grid_size(llvm::IRBuilder<>& builder);

Triple read_triple(const BlockReader& reader, std::uint64_t offset);

/// Gives values to the kernel's positions, for the group `group` of `groups`, in code that is added
/// at the builder's place. Returns whether the thread is one of that group's.
///
/// `local_index` and `lane` remain, since analyses know more of them than of their arithmetic.
llvm::Value* bind_positions(llvm::Function& kernel, const KernelTraits& traits,
                            const Variant& variant, const BlockReader& reader,
                            const BlockShape& block, const Triple& group, const Triple& groups);

void bind_remaining_positions(llvm::Function& entry, const Variant& variant);

}  // namespace crosswarp::ptx

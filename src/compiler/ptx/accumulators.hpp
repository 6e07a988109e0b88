// Atomic adds to one address run one at a time, in the L2 cache. These make fewer of them.
// They leave alone a kernel whose threads cooperate, since it has done so already.
#pragma once

#include "compiler/ptx/parameters.hpp"

namespace crosswarp::ptx {

/// Where lanes are likely to add to the same element of a buffer that is only added to, has one of
/// them add their sum. Warps whose neighbouring lanes all differ skip the search.
void combine_adds_within_warps(llvm::Function& kernel);

bool can_have_tables(llvm::Function& kernel, const KernelTraits& traits);

/// A copy of each accumulator in shared memory, which a block keeps over all its groups.
class PrivateTables {
 public:
  /// Clears the tables at the builder's place, and sends the kernel's adds to them.
  PrivateTables(llvm::Function& kernel, const KernelTraits& traits, const Image& image,
                const BlockReader& reader, llvm::Value* threads);

  void add_to_device_memory();

 private:
  struct Copy {
    llvm::Value* original;
    llvm::Value* table;
    llvm::Value* bytes;
    llvm::Constant* empty;
  };

  static void redirect(llvm::AtomicRMWInst& add, const Copy& copy);
  void for_each_element(llvm::function_ref<void(const Copy&, llvm::Value* offset)> visit);
  void wait_for_block();

  llvm::IRBuilder<>& builder_;
  llvm::Value* threads_;
  llvm::SmallVector<Copy, 2> copies_;
};

}  // namespace crosswarp::ptx

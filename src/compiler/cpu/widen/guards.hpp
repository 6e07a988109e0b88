#pragma once

#include "compiler/cpu/prepare/addresses.hpp"
#include "compiler/cpu/widen/lanes.hpp"
#include "core/cpu_abi.hpp"

namespace crosswarp::cpu {

// Keeps each access within the array that its pointer came from, or within one of those that it
// may have come from. Shipped kernels read out of range and discard the value, so a read gives
// zeros there. A write is dropped, and recorded as a fault unless it is just before a private
// array.
//
// An address that was read from device memory may be in any of the launch's buffers, which the
// runtime looks up. If it is near none, reading it is a fault too.
//
// `access` is the thread's instruction, and `at` one scalar address in the warp's code.
class Guards {
 public:
  /// The most bytes that the pointers from `readable` may cover at once.
  static constexpr std::int64_t max_span = 16 << 10;

  Guards(Lanes& lanes, llvm::Function& thread, const Variant& variant);

  llvm::Value* contains(llvm::Instruction& access, const Address& at, std::int64_t bytes);

  /// The same for all lanes at once, where `at.offset` is a vector. Null if there is no cheap test.
  llvm::Value* contains_all(llvm::Instruction& access, const Address& at, std::int64_t bytes);

  /// `at`, or else a copy that has zeros for what is out of range, `slot` bytes into a temporary.
  llvm::Value* readable(llvm::Instruction& access, const Address& at, std::int64_t bytes,
                        std::int64_t slot = 0);

  /// `at`, or else a temporary that holds zeros.
  llvm::Value* writable(llvm::Instruction& access, const Address& at, llvm::Value* lane);

  /// `readable`, for a load whose address `store` is about to write: that needs no guard of its
  /// own.
  llvm::Value* updatable(llvm::Instruction& load, llvm::Instruction& store, const Address& at);

  std::vector<FaultSite> take_sites() { return std::move(sites_); }

 private:
  struct Extent {
    llvm::Value* before;
    llvm::Value* total;
  };

  llvm::SmallVector<llvm::Value*, 2> objects_of(llvm::Instruction& access) const;
  bool has_stored_address(llvm::Instruction& access) const;
  llvm::Value* whole_address(const Address& at);
  llvm::Value* is_within(llvm::Value* position, std::int64_t bytes, llvm::Value* total);
  Extent extent_of(llvm::Value* object);
  llvm::Value* distance(llvm::Value* object, const Address& at);
  bool is_surely_within(llvm::Value* object, const Address& at, std::int64_t bytes);
  llvm::Value* redirect(llvm::Value* is_valid, const Address& at, std::int64_t slot,
                        llvm::function_ref<void(llvm::Value*)> prepare_temporary);
  void copy_readable(llvm::Instruction& access, const Address& at, std::int64_t bytes,
                     llvm::Value* copy);
  void reserve(std::int64_t bytes);
  void report(llvm::Instruction& access, const Address& at, llvm::Value* lane);

  Lanes& lanes_;
  llvm::IRBuilder<>& builder_;
  llvm::Function& thread_;
  const Variant& variant_;
  llvm::SmallVector<llvm::Value*> escaped_;
  llvm::AllocaInst* temporary_;
  llvm::DenseMap<llvm::Instruction*, llvm::Value*> updated_;  ///< Pointers that await their store.
  std::vector<FaultSite> sites_;
};

}  // namespace crosswarp::cpu

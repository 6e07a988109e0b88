#pragma once

#include "compiler/cpu/widen/access_groups.hpp"
#include "compiler/cpu/widen/patterns.hpp"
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

  Guards(Lanes& lanes, const AccessGroups& groups, llvm::Function& thread, const Variant& variant,
         unsigned warp_threads);

  llvm::Value* contains(llvm::Instruction& access, const Address& at, std::int64_t bytes);

  struct AllLanes {
    llvm::Value* offsets = nullptr;     ///< Right if they are all within.
    llvm::Value* are_within = nullptr;  ///< Null if there is no cheap test.
  };

  /// The same for all lanes at once. `offset` is the thread's. Inactive lanes get the array's
  /// start.
  AllLanes test_all(llvm::Instruction& access, llvm::Value* root, llvm::Value* offset, Span span);

  /// `contains`, for a vector move. What it reads for inactive lanes is guarded in any variant.
  llvm::Value* contains_span(llvm::Instruction& access, const Address& at, std::int64_t bytes);

  /// `at`, or else a copy that has zeros for what is out of range.
  llvm::Value* readable(llvm::Instruction& access, const Address& at, std::int64_t bytes);

  /// Loads from there. An address that is not chosen stays a part of the instruction.
  llvm::Value* read(llvm::Instruction& load, const Address& at,
                    llvm::function_ref<llvm::Value*(llvm::Value*)> load_from);

  /// `readable`, for a vector move. The copy is `slot` bytes into a temporary.
  llvm::Value* readable_span(llvm::Instruction& access, const Address& at, std::int64_t bytes,
                             std::int64_t slot);

  /// For a group that has a window: what stands for each segment's root and offset.
  Values window_bases(const AccessGroup& group);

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

  /// A part of a temporary, which grows to hold it.
  struct Room {
    llvm::AllocaInst* temporary;
    std::int64_t slot;
    std::int64_t bytes;
  };

  void open(const ReadWindow& window);
  llvm::Value* read_or_copy(llvm::Value* is_valid, llvm::Instruction& access, const Address& at,
                            const Room& room);
  llvm::SmallVector<llvm::Value*, 2> objects_of(llvm::Instruction& access) const;
  bool has_stored_address(llvm::Instruction& access) const;
  llvm::Value* whole_address(const Address& at);
  llvm::Value* is_within(llvm::Value* position, std::int64_t bytes, llvm::Value* total);
  Extent extent_of(llvm::Value* object);
  llvm::Value* distance(llvm::Value* object, const Address& at);
  bool needs_no_test(llvm::Instruction& access) const;
  llvm::Value* test(llvm::Instruction& access, const Address& at, std::int64_t bytes);
  llvm::Value* redirect(llvm::Value* is_valid, const Address& at, const Room& room,
                        llvm::function_ref<void(llvm::Value*)> prepare_temporary);
  void copy_readable(llvm::Instruction& access, const Address& at, std::int64_t bytes,
                     llvm::Value* copy);
  void report(llvm::Instruction& access, const Address& at, llvm::Value* lane);

  Lanes& lanes_;
  llvm::IRBuilder<>& builder_;
  const AccessGroups& groups_;
  llvm::Function& thread_;
  const Variant& variant_;
  unsigned warp_threads_;
  llvm::SmallVector<llvm::Value*> escaped_;
  llvm::AllocaInst* temporary_;
  llvm::AllocaInst* window_copies_;
  llvm::DenseMap<const ReadWindow*, Values> window_bases_;
  llvm::DenseMap<llvm::Instruction*, llvm::Value*> updated_;  ///< Pointers that await their store.
  std::vector<FaultSite> sites_;
};

}  // namespace crosswarp::cpu

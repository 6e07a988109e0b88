#pragma once

#include <llvm/IR/IRBuilder.h>

namespace crosswarp::cpu {

/// root + sign-extended offset + constant, in bytes.
struct Address {
  llvm::Value* root = nullptr;
  llvm::Value* offset = nullptr;  ///< May be null.
  std::int64_t constant = 0;
};

/// Constants and differences between lanes stay below this, so that an offset that leaves them out
/// is still within `large_buffer_bytes`' margin of fitting in 32 bits.
inline constexpr std::int64_t max_displacement = 1 << 22;

// Gives every access the form of an `Address`, whose root is the array itself where that is known.
//
// With `offset_bits` 32, the offset is computed modulo 2^32. That is exact for any access within a
// buffer under 2 GiB, and it removes the extensions that hide strides: `x[i - 1]` with a `uint` i
// is contiguous, although lane 0's index may have wrapped.
void split_addresses(llvm::Function& thread, unsigned offset_bits, bool is_guarded);

Address address_of(llvm::Instruction& access);
llvm::Value* create_address(llvm::IRBuilderBase& builder, const Address& address);

}  // namespace crosswarp::cpu

// What guards and the checker, on any device, must know of an access.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "core/check_site.hpp"

namespace crosswarp::ir {

/// `object` is an argument, a global or an alloca; or null, if the array is not known.
CheckSite site_of_array(llvm::Value* object);
CheckSite site_of_access(llvm::Instruction& access);

/// The bytes from `object` to `pointer`, which is derived from it, in 64 bits. Plain indices are
/// added up, since taking an array's address would hide it from later passes.
llvm::Value* offset_in(llvm::IRBuilderBase& builder, llvm::Value* object, llvm::Value* pointer);

/// Whether the access at this offset is in range and aligned in every launch.
bool is_surely_valid(const llvm::Value& object, const llvm::Value& offset, const CheckSite& site);

/// Whether `bytes` bytes at `position` lie within the first `total`.
llvm::Value* is_within(llvm::IRBuilderBase& builder, llvm::Value* position, std::uint64_t bytes,
                       llvm::Value* total);

}  // namespace crosswarp::ir

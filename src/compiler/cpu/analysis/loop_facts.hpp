#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

#include <string>

namespace crosswarp::cpu {

inline constexpr std::uint64_t max_short_turns = 1 << 12;

/// What holds of the operands of its latch's `test` if the loop goes round again.
llvm::CmpInst::Predicate repeating_predicate(const llvm::Loop& loop, const llvm::ICmpInst& test);

/// An innermost loop that counts to a small constant, or through a mask. It needs no watching.
bool is_short(const llvm::Loop& loop);

/// The user's "file:line:column" that names the loop.
std::string location_of(const llvm::Loop& loop);

}  // namespace crosswarp::cpu

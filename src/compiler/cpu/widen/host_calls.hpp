// Calls of the runtime, through the `Host` of cpu_abi.hpp.
#pragma once

#include "compiler/cpu/widen/lanes.hpp"

namespace crosswarp::cpu {

/// One message for each active lane, in order. If the host refuses any, all lanes are told so.
void widen_send(Lanes& lanes, llvm::CallInst& call);

void widen_check(Lanes& lanes, llvm::CallInst& call);

/// Calls the member of `Host` at offset `member`, given the worker's `ScratchHeader`.
llvm::Value* call_host(llvm::IRBuilderBase& builder, llvm::Value* header, std::size_t member,
                       llvm::Type* result, llvm::ArrayRef<llvm::Value*> given);

/// The start and size of the launch's buffer that `address`, an integer, is in or close to.
Values buffer_near(Lanes& lanes, const llvm::Function& thread, llvm::Value* address,
                   bool for_writing);

}  // namespace crosswarp::cpu

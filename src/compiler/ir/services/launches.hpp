#pragma once

#include "compiler/ir/services/sender.hpp"
#include "compiler/ir/services/services.hpp"

namespace crosswarp::ir {

// Turns each launch into a test of its sizes and a message, and lowers the calls about launches:
// streams, errors and occupancy. A thread's last error is a private variable. If the thread ends
// without having read it, it goes to the host.
void lower_launches(llvm::ArrayRef<llvm::CallInst*> calls, Sender& sender,
                    std::span<const Relative> family, std::size_t self);

}  // namespace crosswarp::ir

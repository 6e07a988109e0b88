#pragma once

#include "compiler/ptx/parameters.hpp"

namespace crosswarp::ptx {

/// Replaces each `__cw_send` with code that appends its message to the launch's `Outbox`.
void send_to_outbox(llvm::Function& kernel, const BlockReader& reader);

}  // namespace crosswarp::ptx

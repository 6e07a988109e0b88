#pragma once

#include "compiler/ir/services/sender.hpp"

namespace crosswarp::ir {

// Turns a printf into one message with a word for each argument. The host never follows a pointer:
// a constant string is kept in the site, and any other is read by the thread and sent ahead.
// A constant format that does not fit its arguments is refused.
void lower_print(llvm::CallInst& call, Sender& sender);

}  // namespace crosswarp::ir

#pragma once

#include <vector>

#include "core/check_site.hpp"
#include "core/messages.hpp"

namespace llvm {
class Function;
}

namespace crosswarp::cpu {

// Makes a thread tell the checker of each access, barrier, fence and launch. It needs lowered
// operations, and runs before addresses are cut to 32 bits, so that the offsets are exact.
std::vector<CheckSite> instrument(llvm::Function& thread, const std::vector<MessageSite>& messages);

}  // namespace crosswarp::cpu

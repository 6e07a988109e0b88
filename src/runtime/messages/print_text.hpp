#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/messages.hpp"

namespace crosswarp {

/// What one printf prints. `sent_text` has the strings that were sent ahead, each ended by a NUL.
/// Throws KernelFault if the format does not fit the arguments.
std::string printed_text(std::string_view kernel, const MessageSite& site,
                         const std::uint64_t* arguments, std::string_view sent_text);

}  // namespace crosswarp

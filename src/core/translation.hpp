// The contract between the CUDA translator and the runtime that launches its code on Metal.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/messages.hpp"

namespace crosswarp {

/// A CUDA kernel and those that it can launch, as one Metal source that passes strict mode.
///
/// A function's buffers are the parameters of its kernel's `Signature`, in order, without those of
/// kind `group_memory`; a function may leave out one that it does not use. Dynamic shared memory is
/// `[[threadgroup(0)]]`. If there are `sites`, two more buffers follow: a `ptx::Outbox` of less
/// than 2^31 words, and the `uint` tag that goes into each message. Groups must be whole.
struct TranslatedFamily {
  std::string source;
  std::vector<std::string> functions;  ///< The root's, then one for each of its `descendants`.
  std::vector<MessageSite> sites{};    ///< For all of them, in place of each kernel's own.
};

}  // namespace crosswarp

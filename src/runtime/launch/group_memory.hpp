// What a launch says when the group memory that it gives is wrong, in the kernel's own words.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/kernel_signature.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp {

[[noreturn]] void refuse_shared_bytes(const Signature& signature, std::uint64_t most,
                                      std::uint64_t given);

/// For a launch that gave no group memory. CUDA allows that, so only a fault shows the omission.
/// Throws the fault with a hint if the kernel has dynamic shared memory; else returns.
void blame_missing_shared_bytes(const Signature& signature, const KernelFault& fault,
                                std::string_view option);

}  // namespace crosswarp

#pragma once

#include <memory>

#include "runtime/cuda/card_memory.hpp"
#include "runtime/device.hpp"

namespace crosswarp::cuda {

/// Throws CompileError if the kernel declares more group memory than the card has.
std::unique_ptr<Executable> make_executable(CardMemory& memory, const LoweredKernel& kernel,
                                            const ReadyFamily& ready);

}  // namespace crosswarp::cuda

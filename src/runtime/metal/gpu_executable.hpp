#pragma once

#include <memory>

#include "runtime/device.hpp"
#include "runtime/metal/gpu.hpp"

namespace crosswarp::apple {

/// Has Apple's compiler compile the kernel. Throws CompileError.
std::unique_ptr<Executable> make_executable(Gpu& gpu, const LoweredKernel& kernel,
                                            const Origin& origin);

}  // namespace crosswarp::apple

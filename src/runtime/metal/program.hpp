#pragma once

#include <cstdint>
#include <vector>

#include "core/apple_abi.hpp"
#include "runtime/origin.hpp"

namespace crosswarp::apple {

/// What runs on Apple's GPU in a kernel's stead: its own source, or a CUDA kernel's translation.
/// Throws CompileError.
Program program_for(const LoweredKernel& kernel, const Origin& origin);

inline constexpr std::uint32_t no_parameter = ~0U;

/// For each of the program's parameters, the one of `kernel` that it stands for, if any.
std::vector<std::uint32_t> match_parameters(const Program& program, const Signature& kernel);

}  // namespace crosswarp::apple

#pragma once

#include "core/compiler_interface.hpp"

namespace crosswarp {

/// Loads the compiler library on first use. Throws CompileError if that fails.
const Compiler& compiler();

}  // namespace crosswarp

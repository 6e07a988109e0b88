#pragma once

#include <string_view>

#include "core/compiler_interface.hpp"

namespace crosswarp {

/// Loads the compiler library on first use. Throws CompileError if that fails, giving `need` as
/// the reason to load it, or else a miss in the cache.
const Compiler& compiler(std::string_view need = {});

/// Whether `compiler` succeeds.
bool has_compiler();

}  // namespace crosswarp

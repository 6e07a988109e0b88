#pragma once

#include <string>
#include <vector>

#include "core/source.hpp"

namespace crosswarp::metal {

/// The arguments of `clang -cc1`.
std::vector<std::string> clang_arguments(const Source& source, bool has_precompiled_header);

/// The user's `defines`, as directives. Throws a CompileError for one that cannot be a directive.
std::string macro_definitions(const Source& source);

}  // namespace crosswarp::metal

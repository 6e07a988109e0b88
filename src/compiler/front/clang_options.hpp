#pragma once

#include <string>
#include <vector>

#include "compiler/front/dialect.hpp"
#include "core/source.hpp"

namespace crosswarp::front {

/// The arguments of `clang -cc1`.
std::vector<std::string> clang_arguments(const Source& source, const Dialect& dialect,
                                         bool has_precompiled_header);

/// The user's `defines`, as directives. Throws a CompileError for one that cannot be a directive.
std::string macro_definitions(const Source& source);

}  // namespace crosswarp::front

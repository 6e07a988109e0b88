#pragma once

#include <optional>

#include "compiler/front/diagnostics.hpp"
#include "compiler/front/tokens.hpp"

namespace crosswarp::cuda {

/// The error to give if the name that holds token `at` belongs to a library that we do not have.
/// What the device library declares, it refuses itself.
std::optional<front::Problem> refusal_at(front::TokenSpan tokens, std::size_t at);

}  // namespace crosswarp::cuda

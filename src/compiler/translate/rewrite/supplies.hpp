#pragma once

#include <deque>

#include "compiler/translate/rewrite/rewriting.hpp"

namespace crosswarp::translation {

/// Gives each function parameters for the supplies that it and its callees need, and each call
/// their arguments. A kernel takes positions as attributes and variables as buffers, and declares
/// its helpers' shared memory.
void pass_supplies(Context& context, Spaces& spaces, std::deque<Rewriting>& functions);

}  // namespace crosswarp::translation

#pragma once

#include <deque>

#include "compiler/translate/rewrite/rewriting.hpp"

namespace crosswarp::translation {

/// A null pointer fits a function's overloads for every address space, so where it has several, the
/// argument gets a cast. One that was left to its default is written out.
void type_null_arguments(Context& context, const Spaces& spaces, std::deque<Rewriting>& functions);

}  // namespace crosswarp::translation

// How Clang is set up for Metal.
#pragma once

#include <string>

#include "compiler/front/clang_run.hpp"

namespace crosswarp::metal {

using namespace front;

Dialect dialect();

/// Replaces Clang's names for types and address spaces with Metal's.
std::string in_metal_words(std::string text);

}  // namespace crosswarp::metal

#pragma once

#include <string>

#include "core/apple_abi.hpp"

namespace crosswarp::apple {

/// The text that Apple's compiler needs for one kernel of a Metal source, and how to bind it.
Program make_program(const Source& source, const std::string& kernel);

}  // namespace crosswarp::apple

#pragma once

#include "python/interpreter.hpp"

namespace crosswarp::python {

/// What crosswarp.image calls.
void add_image(nb::module_& module);

}  // namespace crosswarp::python

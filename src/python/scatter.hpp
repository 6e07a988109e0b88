#pragma once

#include "python/interpreter.hpp"

namespace crosswarp::python {

/// What crosswarp._scatter calls.
void add_scatter(nb::module_& module);

}  // namespace crosswarp::python

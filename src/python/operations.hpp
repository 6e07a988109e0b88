#pragma once

#include "python/interpreter.hpp"

namespace crosswarp::python {

/// Adds `map`, `index_map`, `map_reduce`, `asarray` and `Expression`.
void add_operations(nb::module_& module);

}  // namespace crosswarp::python

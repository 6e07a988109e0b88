// cw.Array: a result that belongs to no other library, or `asarray`'s view of one's array.
#pragma once

#include <nanobind/ndarray.h>

#include <optional>

#include "crosswarp/dtype.hpp"
#include "python/interpreter.hpp"

namespace crosswarp::python {

void add_array_type(nb::module_& module);

std::optional<Dtype> from_dlpack(nb::dlpack::dtype type);

}  // namespace crosswarp::python

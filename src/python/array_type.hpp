// cw.Array: a result that belongs to no other library. It is always row-contiguous and writable.
#pragma once

#include <nanobind/ndarray.h>

#include <optional>

#include "crosswarp/dtype.hpp"
#include "python/interpreter.hpp"

namespace crosswarp::python {

void add_array_type(nb::module_& module);

std::optional<Dtype> from_dlpack(nb::dlpack::dtype type);

}  // namespace crosswarp::python

// NumPy arrays through NumPy's binary interface, which is several times as quick as a protocol.
#pragma once

#include <optional>

#include "crosswarp/array.hpp"
#include "python/interpreter.hpp"

namespace crosswarp::python::numpy {

/// Finds NumPy if the program has imported it. Until then no object counts as its array.
void connect();

bool is_array(nb::handle object);

/// The array's own memory, unless its dtype, byte order or strides are none that we have.
std::optional<Array> view(nb::handle array);

/// A NumPy array that shares the memory of a row-contiguous one.
nb::object wrap(Array array);

}  // namespace crosswarp::python::numpy

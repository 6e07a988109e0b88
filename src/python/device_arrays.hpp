// Arrays on a card, to and from other libraries. Each side has its own stream, so the two are put
// in order when memory is lent, and again when it is given back.
#pragma once

#include <memory>
#include <string>

#include "crosswarp/array.hpp"
#include "python/interpreter.hpp"

namespace crosswarp::python {

/// Our name for a DLPack device. Empty if we cannot use its memory.
std::string device_from_dlpack(int type, int index);

/// An owner for memory that is borrowed on a card. `stream` is the lender's, as a
/// crosswarp._cards.Stream, or None if it is not known and the lender has ordered its work already.
std::shared_ptr<void> borrow_on_card(const std::string& device, std::shared_ptr<void> memory,
                                     nb::handle stream);

/// `__dlpack_device__`.
std::pair<int, int> dlpack_device_of(const Array& array);

/// Holds an array on a card for a consumer that gave this `stream` to `__dlpack__`. `keeper` keeps
/// that stream alive, or is None.
nb::capsule lend_on_card(const Array& array, nb::handle stream, nb::handle keeper);

void add_device_arrays(nb::module_& module);

}  // namespace crosswarp::python

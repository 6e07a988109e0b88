#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "crosswarp/array.hpp"
#include "python/interpreter.hpp"

namespace crosswarp::python {

/// Any library's array as one of ours, with no copy if its elements are as kernels read them.
struct BorrowedArray {
  nb::object source;
  std::optional<Array> array;      ///< None if the source is no array.
  nb::object memory;               ///< Keeps the array's memory alive.
  nb::object after_write;          ///< To call once a kernel has written to the array, or None.
  nb::object library;              ///< Makes results of the source's kind, or None for our own.
  std::uint64_t record_bytes = 0;  ///< If it holds structs, their size. The array then has bytes.
};

/// Goes through crosswarp._interop; `numpy::view` is the short way for NumPy's plain arrays.
BorrowedArray borrow_array(nb::handle source, const Subject& subject);

}  // namespace crosswarp::python

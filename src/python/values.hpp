// Reads numbers, sizes, names and dtypes from Python objects.
#pragma once

#include <optional>
#include <span>

#include "crosswarp/crosswarp.hpp"
#include "python/interpreter.hpp"

namespace crosswarp::python {

/// The items of a list, tuple or other sequence, kept even if another thread changes it.
class Items {
 public:
  Items(nb::handle sequence, const Subject& subject, std::string_view expected);

  std::size_t size() const { return size_; }
  nb::handle operator[](std::size_t index) const { return PyTuple_GetItem(tuple_.ptr(), index); }

 private:
  nb::object tuple_;
  std::size_t size_;
};

inline bool is_number(nb::handle object) {
  return PyLong_Check(object.ptr()) || PyFloat_Check(object.ptr()) || PyComplex_Check(object.ptr());
}

inline bool is_list_or_tuple(nb::handle object) {
  return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr());
}

/// Also takes other libraries' scalars. An integer beyond 64 bits must be bound for a float.
Scalar scalar_from(nb::handle number, const Subject& subject, std::optional<Dtype> target = {});

std::int64_t integer_from(nb::handle number, const Subject& subject);
Size3 size_from(nb::handle size, const Subject& subject);
Shape shape_from(nb::handle shape, const Subject& subject);
std::string_view text_from(nb::handle text, const Subject& subject);
bool flag_from(nb::handle flag, const Subject& subject);

struct KnownDtype {
  Dtype dtype;
  bool is_byte_swapped;
};

/// Takes a dtype of NumPy, PyTorch or MLX, or a name.
std::optional<KnownDtype> find_dtype(nb::handle dtype);
Dtype dtype_from(nb::handle dtype, const Subject& subject);

/// An array of a number, or of nested sequences of numbers, each of which must fit the dtype.
/// With none given it is MLX's choice: bool, int32, int64, float32 or complex64.
Array array_of_numbers(nb::handle numbers, const Subject& subject, std::optional<Dtype> dtype = {});

nb::tuple tuple_of(std::span<const std::int64_t> numbers);

}  // namespace crosswarp::python

#include "python/values.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/arrays/convert.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::python {
namespace {

bool is_floating(Dtype dtype) {
  return dtype == Dtype::float16 || dtype == Dtype::bfloat16 || dtype == Dtype::float32 ||
         dtype == Dtype::float64 || dtype == Dtype::complex64;
}

Scalar scalar_from_integer(nb::handle number, const Subject& subject, std::optional<Dtype> target) {
  int overflow = 0;
  const long long value = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
  if (overflow == 0) return value;
  const unsigned long long large = PyLong_AsUnsignedLongLong(number.ptr());
  if (!PyErr_Occurred()) return large;
  PyErr_Clear();
  if (target && is_floating(*target)) {
    const double rounded = PyLong_AsDouble(number.ptr());
    if (!PyErr_Occurred()) return rounded;
    PyErr_Clear();
  }
  subject.refuse(target ? describe_range(*target) : "a number that fits in 64 bits", number);
}

/// The dtypes that MLX gives to Python numbers, each of which takes those before it.
constexpr std::array number_dtypes = {Dtype::bool_,  Dtype::int32,   Dtype::int64,
                                      Dtype::uint64, Dtype::float32, Dtype::complex64};

std::size_t rank_of(const Scalar& number) {
  const Scalar::Value& value = number.value();
  if (std::holds_alternative<bool>(value)) return 0;
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    return std::in_range<std::int32_t>(*integer) ? 1 : 2;
  }
  if (std::holds_alternative<std::uint64_t>(value)) return 3;
  return std::holds_alternative<double>(value) ? 4 : 5;
}

Array array_of(std::span<const Scalar> numbers, Shape shape, const Subject& subject,
               std::optional<Dtype> wanted) {
  std::size_t rank = 0;
  for (const Scalar& number : numbers) rank = std::max(rank, rank_of(number));
  const Dtype dtype = wanted.value_or(numbers.empty() ? Dtype::float32 : number_dtypes[rank]);
  Array array = Array::empty(std::move(shape), dtype);
  auto* element = static_cast<std::byte*>(array.data());
  for (const Scalar& number : numbers) {
    if (!wanted && is_floating(dtype)) {
      fill_elements(element, dtype, 1, number);  // As in MLX, 1e300 becomes infinity.
    } else if (!store_if_fits(element, dtype, number)) {
      fail("{} expects {} for each element, but got {}", subject.text(), describe_range(dtype),
           to_string(number));
    }
    element += size_of(dtype);
  }
  return array;
}

}  // namespace

Items::Items(nb::handle sequence, const Subject& subject, std::string_view expected) {
  PyObject* object = sequence.ptr();
  // Text and arrays are sequences too, but one of them in place of a list is a mistake.
  const bool is_sequence =
      is_list_or_tuple(sequence) || (PySequence_Check(object) && !PyUnicode_Check(object) &&
                                     !PyBytes_Check(object) && !nb::hasattr(object, "__dlpack__"));
  if (!is_sequence) subject.refuse(expected, sequence);
  tuple_ = nb::steal(PySequence_Tuple(object));
  if (!tuple_) subject.blame(nb::python_error());
  size_ = PyTuple_Size(tuple_.ptr());
}

Scalar scalar_from(nb::handle number, const Subject& subject, std::optional<Dtype> target) {
  PyObject* object = number.ptr();
  if (PyBool_Check(object)) return object == Py_True;
  if (PyLong_Check(object)) return scalar_from_integer(number, subject, target);
  if (PyFloat_Check(object)) return PyFloat_AsDouble(object);
  if (PyComplex_Check(object)) {
    return std::complex(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object));
  }
  const nb::object plain = subject.call(helpers().number_of, {number});
  if (!is_number(plain)) subject.refuse("a number", number);
  return scalar_from(plain, subject, target);
}

std::int64_t integer_from(nb::handle number, const Subject& subject) {
  const nb::object plain =
      PyLong_Check(number.ptr()) ? nb::borrow(number) : subject.call(helpers().number_of, {number});
  if (!PyLong_Check(plain.ptr())) subject.refuse("an integer", number);
  int overflow = 0;
  const long long value = PyLong_AsLongLongAndOverflow(plain.ptr(), &overflow);
  if (overflow != 0) subject.refuse("an integer below 2^63", number);
  return value;
}

Size3 size_from(nb::handle size, const Subject& subject) {
  if (!is_list_or_tuple(size)) return integer_from(size, subject);
  constexpr std::string_view expected = "one to three integers";
  const Items items(size, subject, expected);
  if (items.size() < 1 || items.size() > 3) subject.refuse(expected, size);
  Size3 result;
  for (std::size_t i = 0; i < items.size(); ++i) result[i] = integer_from(items[i], subject);
  return result;
}

Shape shape_from(nb::handle shape, const Subject& subject) {
  const Items items(shape, subject, "a shape such as (2, 3)");
  Shape result(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) result[i] = integer_from(items[i], subject);
  return result;
}

std::string_view text_from(nb::handle text, const Subject& subject) {
  Py_ssize_t size = 0;
  const char* data = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (data) return {data, static_cast<std::size_t>(size)};
  PyErr_Clear();
  subject.refuse("a string", text);
}

bool flag_from(nb::handle flag, const Subject& subject) {
  const int truth = PyObject_IsTrue(flag.ptr());
  if (truth < 0) subject.blame(nb::python_error());
  return truth != 0;
}

std::optional<KnownDtype> find_dtype(nb::handle dtype) {
  // Dtypes are mostly singletons. An entry holds its object, so that the address is not reused.
  struct Entry {
    nb::handle object;
    KnownDtype known;
  };
  static std::array<Entry, 32> recent{};
  static std::size_t next = 0;
  for (const Entry& entry : recent) {
    if (entry.object.is(dtype)) return entry.known;
  }
  const nb::object found = call(helpers().dtype_name, {dtype});
  if (found.is_none()) return std::nullopt;
  const KnownDtype known{dtype_named(nb::str(found[0]).c_str()), nb::cast<bool>(found[1])};
  std::exchange(recent[next++ % recent.size()], {dtype.inc_ref(), known}).object.dec_ref();
  return known;
}

Dtype dtype_from(nb::handle dtype, const Subject& subject) {
  if (const std::optional<KnownDtype> known = find_dtype(dtype)) return known->dtype;
  subject.refuse("a dtype that kernels have, such as np.float32 or \"bfloat16\"", dtype);
}

Array array_of_numbers(nb::handle numbers, const Subject& subject, std::optional<Dtype> dtype) {
  if (is_number(numbers)) {
    return array_of(std::array{scalar_from(numbers, subject, dtype)}, {}, subject, dtype);
  }
  const nb::object flattened = subject.call(helpers().flatten, {numbers});
  std::vector<Scalar> scalars;
  for (const nb::handle item : nb::list(flattened[1])) {
    scalars.push_back(scalar_from(item, subject, dtype));
  }
  return array_of(scalars, shape_from(flattened[0], subject), subject, dtype);
}

nb::tuple tuple_of(std::span<const std::int64_t> numbers) {
  nb::list list;
  for (const std::int64_t number : numbers) list.append(number);
  return nb::tuple(list);
}

}  // namespace crosswarp::python

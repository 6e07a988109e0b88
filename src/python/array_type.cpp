#include "python/array_type.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>

#include "python/device_arrays.hpp"
#include "python/values.hpp"
#include "runtime/arrays/transfer.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::python {
namespace {

using Code = nb::dlpack::dtype_code;

struct Exchange {
  Dtype dtype;
  Code code;
  const char* format;  ///< For the buffer protocol, which has no bfloat16.

  nb::dlpack::dtype dlpack() const {
    return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(size_of(dtype) * 8), 1};
  }
};

constexpr Exchange exchanges[] = {
    {Dtype::bool_, Code::Bool, "?"},          {Dtype::uint8, Code::UInt, "B"},
    {Dtype::uint16, Code::UInt, "H"},         {Dtype::uint32, Code::UInt, "I"},
    {Dtype::uint64, Code::UInt, "Q"},         {Dtype::int8, Code::Int, "b"},
    {Dtype::int16, Code::Int, "h"},           {Dtype::int32, Code::Int, "i"},
    {Dtype::int64, Code::Int, "q"},           {Dtype::float16, Code::Float, "e"},
    {Dtype::float32, Code::Float, "f"},       {Dtype::float64, Code::Float, "d"},
    {Dtype::bfloat16, Code::Bfloat, nullptr}, {Dtype::complex64, Code::Complex, "Zf"}};

const Exchange& exchange_of(Dtype dtype) {
  return *std::ranges::find(exchanges, dtype, &Exchange::dtype);
}

Array on_host(const Array& array) {
  if (is_on_host(array)) return array;
  const ReleasedGil released;
  return array.to("cpu");
}

/// `keeper` keeps the consumer's stream alive, or is None.
nb::object to_dlpack(nb::pointer_and_handle<Array> self, nb::handle keeper,
                     const nb::kwargs& options) {
  const Array& array = *self.p;
  nb::object owner = nb::borrow(self.h);
  if (!is_on_host(array)) {
    const bool wants_host =
        options.get("dl_device", nb::none()).equal(nb::make_tuple(nb::device::cpu::value, 0));
    if (wants_host && !options.get("copy", nb::none()).is(Py_False)) {
      options["copy"] = nb::none();
      return nb::cast(on_host(array)).attr("__dlpack__")(**options);
    }
    owner = lend_on_card(array, options.get("stream", nb::none()), keeper);
  }
  const std::vector<std::size_t> shape(array.shape().begin(), array.shape().end());
  const auto [type, index] = dlpack_device_of(array);
  const auto export_as = [&]<class... Access>(int device_type, int device_index) {
    return nb::cast(nb::ndarray<nb::array_api, Access...>(
                        array.data(), shape.size(), shape.data(), owner, array.strides().data(),
                        exchange_of(array.dtype()).dlpack(), device_type, device_index),
                    nb::rv_policy::reference);
  };
  const nb::object exported = array.is_read_only() ? export_as.operator()<nb::ro>(type, index)
                                                   : export_as.operator()<>(type, index);
  return exported.attr("__dlpack__")(**options);
}

int refuse_buffer(Py_buffer* view, const char* message) {
  view->obj = nullptr;
  PyErr_SetString(PyExc_BufferError, message);
  return -1;
}

int get_buffer(PyObject* self, Py_buffer* view, int flags) {
  if (!nb::inst_ready(self)) return refuse_buffer(view, "the array was never filled");
  const Array& array = *nb::inst_ptr<Array>(self);
  if (!is_on_host(array)) return refuse_buffer(view, "the array is on a card; use DLPack");
  const char* format = exchange_of(array.dtype()).format;
  if ((flags & PyBUF_FORMAT) && !format) {
    return refuse_buffer(view, "the buffer protocol has no bfloat16; use DLPack");
  }
  const auto wants = [&](int request) { return (flags & request) == request; };
  if (wants(PyBUF_F_CONTIGUOUS) && array.ndim() > 1) {
    return refuse_buffer(view, "the array is in row-major order");
  }
  const bool wants_contiguous = !wants(PyBUF_STRIDES) || wants(PyBUF_C_CONTIGUOUS) ||
                                wants(PyBUF_F_CONTIGUOUS) || wants(PyBUF_ANY_CONTIGUOUS);
  if (wants_contiguous && !array.is_row_contiguous()) {
    return refuse_buffer(view, "the array is not contiguous");
  }
  if (PyBuffer_FillInfo(view, self, array.data(), array.nbytes(), array.is_read_only(), flags) != 0)
    return -1;
  if ((flags & PyBUF_ND) == 0) return 0;
  const std::size_t ndim = array.ndim();
  auto* layout = PyMem_New(Py_ssize_t, 2 * ndim + 1);
  if (layout == nullptr) {
    Py_DECREF(self);
    return refuse_buffer(view, "out of memory");
  }
  view->itemsize = size_of(array.dtype());
  for (std::size_t axis = 0; axis < ndim; ++axis) {
    layout[axis] = array.shape()[axis];
    layout[ndim + axis] = array.strides()[axis] * view->itemsize;
  }
  view->ndim = ndim;
  view->internal = view->shape = layout;
  if (view->strides) view->strides = layout + ndim;
  if (view->format) view->format = const_cast<char*>(format);
  return 0;
}

void release_buffer(PyObject* /*self*/, Py_buffer* view) { PyMem_Free(view->internal); }

Array view_as(const Array& array, std::string_view dtype_name) {
  const Dtype dtype = dtype_named(dtype_name);
  if (size_of(dtype) != size_of(array.dtype())) {
    fail("{} and {} differ in size", dtype_name, name_of(array.dtype()));
  }
  return Array::view(array.data(), array.shape(), dtype,
                     {.strides = array.strides(),
                      .owner = std::make_shared<Array>(array),
                      .read_only = array.is_read_only(),
                      .device = std::string(array.device())});
}

void assign_bytes(const Array& array, const nb::bytes& bytes) {
  if (array.nbytes() != bytes.size()) {
    fail<Error>("the stored array is damaged: it has {} bytes of {}", bytes.size(), array.nbytes());
  }
  copy_elements(Array::view(const_cast<void*>(bytes.data()), array.shape(), array.dtype()), array);
}

Array from_bytes(const nb::bytes& bytes, nb::handle shape, std::string_view dtype) {
  Array array = Array::empty(shape_from(shape, {"", "shape"}), dtype_named(dtype));
  assign_bytes(array, bytes);
  return array;
}

/// A method that crosswarp._array writes in Python.
auto python_method(const char* name) {
  return [name](nb::handle self, const nb::args& arguments, const nb::kwargs& options) {
    return nb::module_::import_("crosswarp._array").attr(name)(self, *arguments, **options);
  };
}

}  // namespace

std::optional<Dtype> from_dlpack(nb::dlpack::dtype type) {
  for (const Exchange& exchange : exchanges) {
    if (exchange.dlpack() == type) return exchange.dtype;
  }
  return std::nullopt;
}

void add_array_type(nb::module_& module) {
  static const PyType_Slot slots[] = {
      {Py_bf_getbuffer, reinterpret_cast<void*>(get_buffer)},
      {Py_bf_releasebuffer, reinterpret_cast<void*>(release_buffer)},
      {}};
  nb::class_<Array>(
      module, "Array", nb::type_slots(slots), nb::is_final(),
      "An array whose operators are lazy. Other libraries take it through DLPack, without a copy.")
      .def_prop_ro("shape", [](const Array& array) { return tuple_of(array.shape()); })
      .def_prop_ro("dtype", [](const Array& array) { return name_of(array.dtype()); })
      .def_prop_ro("device", &Array::device)
      .def_prop_ro("ndim", &Array::ndim)
      .def_prop_ro("size", &Array::size)
      .def_prop_ro("nbytes", &Array::nbytes)
      .def("tolist", python_method("to_list"))
      .def("__array__", python_method("to_numpy"))
      .def("__len__", python_method("length"))
      .def("__reduce__", python_method("reduce"))
      .def("__repr__", python_method("represent"))
      .def("__dlpack__",
           [](nb::pointer_and_handle<Array> self, const nb::kwargs& options) {
             return to_dlpack(self, nb::none(), options);
           })
      .def("__dlpack_device__", dlpack_device_of)
      .attr("__module__") = "crosswarp";
  module.def("export", to_dlpack);
  module.def("on_host", on_host);
  module.def("view_as", view_as);
  module.def("assign_bytes", assign_bytes);
  module.def("from_bytes", from_bytes);
  module.def("to_bytes", [](const Array& array) {
    return nb::bytes(on_host(array).reshape(array.shape()).data(), array.nbytes());
  });
  module.def("convert", [](const Array& array, std::string_view dtype) {
    return array.astype(dtype_named(dtype));
  });
}

}  // namespace crosswarp::python

#include "python/numpy.hpp"

#include <array>

#include "python/values.hpp"

namespace crosswarp::python::numpy {
namespace {

// These facts hold for versions 1 and 2 of the interface (ndarraytypes.h, __multiarray_api.h).
struct ArrayObject {
  PyObject head;
  char* data;
  int ndim;
  const Py_ssize_t* shape;
  const Py_ssize_t* byte_strides;
  PyObject* base;
  PyObject* dtype;
  int flags;
};
constexpr unsigned newest_interface = 2;
constexpr int row_contiguous_flag = 0x1;
constexpr int writable_flag = 0x400;
enum Slot { version_slot = 0, array_type_slot = 2, new_array_slot = 94, set_base_slot = 282 };
using NewArray = PyObject*(PyTypeObject*, PyObject* dtype, int ndim, const std::int64_t* shape,
                           const std::int64_t* strides, void* data, int flags, PyObject*);
using SetBase = int(PyObject* array, PyObject* base);

void** table = nullptr;
PyTypeObject* array_type = nullptr;

nb::handle numpy_dtype(Dtype dtype) {
  static std::array<nb::handle, 256> known;
  nb::handle& entry = known[static_cast<std::uint8_t>(dtype)];
  if (!entry) {
    const std::string_view name = name_of(dtype);
    entry = call(helpers().numpy_dtype, {nb::str(name.data(), name.size())}).release();
  }
  return entry;
}

}  // namespace

void connect() {
  if (table) return;
  const nb::object capsule = call(helpers().numpy_api);
  if (capsule.is_none()) return;
  table = static_cast<void**>(PyCapsule_GetPointer(capsule.ptr(), nullptr));
  if (table == nullptr) throw nb::python_error();
  // A later NumPy goes through the buffer protocol, like any other library.
  if (reinterpret_cast<unsigned (*)()>(table[version_slot])() >> 24 > newest_interface) return;
  array_type = static_cast<PyTypeObject*>(table[array_type_slot]);
}

bool is_array(nb::handle object) {
  return array_type && PyObject_TypeCheck(object.ptr(), array_type);
}

std::optional<Array> view(nb::handle array) {
  const auto& object = *reinterpret_cast<const ArrayObject*>(array.ptr());
  const std::optional<KnownDtype> known = find_dtype(object.dtype);
  if (!known || known->is_byte_swapped) return std::nullopt;
  ViewOptions options{.read_only = (object.flags & writable_flag) == 0};
  if ((object.flags & row_contiguous_flag) == 0) {
    const auto element_bytes = static_cast<Py_ssize_t>(size_of(known->dtype));
    for (int axis = 0; axis < object.ndim; ++axis) {
      if (object.byte_strides[axis] % element_bytes != 0) return std::nullopt;
      options.strides.push_back(object.byte_strides[axis] / element_bytes);
    }
  }
  return Array::view(object.data, Shape(object.shape, object.shape + object.ndim), known->dtype,
                     std::move(options));
}

nb::object wrap(Array array) {
  if (array.device() != "cpu") array = array.to("cpu");
  nb::object result = checked(reinterpret_cast<NewArray*>(table[new_array_slot])(
      array_type, numpy_dtype(array.dtype()).inc_ref().ptr(), array.ndim(), array.shape().data(),
      nullptr, array.data(), writable_flag, nullptr));
  nb::object owner = nb::cast(std::move(array));
  if (reinterpret_cast<SetBase*>(table[set_base_slot])(result.ptr(), owner.release().ptr()) != 0) {
    throw nb::python_error();
  }
  return result;
}

}  // namespace crosswarp::python::numpy

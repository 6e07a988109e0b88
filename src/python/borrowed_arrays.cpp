#include "python/borrowed_arrays.hpp"

#include <nanobind/ndarray.h>

#include "python/array_type.hpp"
#include "python/device_arrays.hpp"
#include "python/numpy.hpp"
#include "python/values.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::python {
namespace {

/// The view must be a memoryview of our own, which keeps its memory once the buffer is released.
Array view_of_buffer(nb::handle view, Dtype dtype, const Subject& subject) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(view.ptr(), &buffer, PyBUF_STRIDED_RO) != 0) {
    subject.blame(nb::python_error());
  }
  const std::unique_ptr<Py_buffer, decltype(&PyBuffer_Release)> release(&buffer, PyBuffer_Release);
  const auto element_bytes = static_cast<Py_ssize_t>(size_of(dtype));
  Shape shape(buffer.shape, buffer.shape + buffer.ndim);
  Strides strides;
  for (int axis = 0; axis < buffer.ndim; ++axis) {
    if (buffer.strides[axis] % element_bytes != 0) {
      fail("{} has a stride of {} bytes, which is no multiple of its elements' {}; pass a copy",
           subject.text(), buffer.strides[axis], element_bytes);
    }
    strides.push_back(buffer.strides[axis] / element_bytes);
  }
  if (buffer.itemsize != element_bytes) {  // A struct is an axis of bytes.
    shape.push_back(buffer.itemsize / element_bytes);
    strides.push_back(1);
  }
  return Array::view(buffer.buf, std::move(shape), dtype,
                     {.strides = std::move(strides), .read_only = buffer.readonly != 0});
}

Array view_of_capsule(nb::handle capsule, nb::handle stream, const Subject& subject) {
  auto tensor = std::make_shared<nb::ndarray<nb::ro>>();
  nb::ndarray<> writable;
  const bool is_writable = nb::try_cast(capsule, writable, false);
  if (is_writable) {
    *tensor = nb::ndarray<nb::ro>(writable);
  } else if (!nb::try_cast(capsule, *tensor, false)) {
    subject.refuse("a DLPack capsule from __dlpack__", capsule);
  }
  std::string device = device_from_dlpack(tensor->device_type(), tensor->device_id());
  if (device.empty()) {
    fail("{} is on DLPack device type {}, not on the CPU or an NVIDIA card; move it there",
         subject.text(), tensor->device_type());
  }
  const nb::dlpack::dtype type = tensor->dtype();
  const std::optional<Dtype> dtype = from_dlpack(type);
  if (!dtype) {
    fail("{} has a dtype that kernels do not have (DLPack code {}, {} bits); convert it",
         subject.text(), type.code, type.bits * type.lanes);
  }
  const std::size_t ndim = tensor->ndim();
  // CuPy may divide a negative stride in bytes as if it were unsigned. Multiplying undoes that.
  Strides strides(tensor->stride_ptr(), tensor->stride_ptr() + ndim);
  const auto element_bytes = static_cast<std::int64_t>(size_of(*dtype));
  for (std::int64_t& stride : strides) {
    const std::uint64_t bytes = static_cast<std::uint64_t>(stride) * element_bytes;
    if (device != "cpu") stride = static_cast<std::int64_t>(bytes) / element_bytes;
  }
  std::shared_ptr<void> owner = tensor;
  if (device != "cpu") owner = borrow_on_card(device, std::move(owner), stream);
  return Array::view(const_cast<void*>(tensor->data()),
                     Shape(tensor->shape_ptr(), tensor->shape_ptr() + ndim), *dtype,
                     {.strides = std::move(strides),
                      .owner = std::move(owner),
                      .read_only = !is_writable,
                      .device = std::move(device)});
}

}  // namespace

BorrowedArray borrow_array(nb::handle source, const Subject& subject) {
  BorrowedArray borrowed{nb::borrow(source), {}, nb::none(), nb::none(), nb::none()};
  if (nb::isinstance<Array>(source) && nb::inst_ready(source)) {
    borrowed.array = nb::cast<Array>(source);
    return borrowed;
  }
  numpy::connect();
  const nb::object adapted = subject.call(helpers().adapt, {source});
  if (adapted.is_none()) return borrowed;
  borrowed.memory = adapted[0];
  const nb::object dtype = adapted[1];
  borrowed.library = adapted[2];
  borrowed.after_write = adapted[3];
  borrowed.record_bytes = nb::cast<std::uint64_t>(adapted[4]);
  borrowed.array = dtype.is_none()
                       ? view_of_capsule(borrowed.memory, adapted[5], subject)
                       : view_of_buffer(borrowed.memory, dtype_from(dtype, subject), subject);
  return borrowed;
}

}  // namespace crosswarp::python

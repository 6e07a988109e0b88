#include "python/callable.hpp"

#include <structmember.h>

#include <cstddef>

namespace crosswarp::python {
namespace {

struct Callable {
  PyObject base;
  vectorcallfunc entry;
  PyObject* handler_object;
  const CallHandler* handler;
};

PyObject* enter(PyObject* self, PyObject* const* values, std::size_t flagged_count,
                PyObject* names) {
  const std::size_t positional = PyVectorcall_NARGS(flagged_count);
  const std::size_t named = names ? PyTuple_Size(names) : 0;
  try {
    const CallArguments arguments{{values, positional}, {values + positional, named}, names};
    return reinterpret_cast<Callable*>(self)->handler->call(arguments).release().ptr();
  } catch (const std::exception&) {
    set_python_error(std::current_exception());
    return nullptr;
  } catch (...) {
    park_thread();
  }
}

PyObject* create(PyTypeObject* type, PyObject* arguments, PyObject* /*keywords*/) {
  PyObject* handler = nullptr;
  if (!PyArg_ParseTuple(arguments, "O!", nb::type<CallHandler>().ptr(), &handler)) return nullptr;
  if (!nb::inst_ready(handler)) return PyErr_Format(PyExc_TypeError, "the handler is not ready");
#if PY_VERSION_HEX < 0x030C0000
  // Later versions hand this flag down to subclasses themselves.
  if (type->tp_call == PyVectorcall_Call) type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
#endif
  PyObject* self = PyType_GenericAlloc(type, 0);
  if (self == nullptr) return nullptr;
  auto* callable = reinterpret_cast<Callable*>(self);
  callable->entry = enter;
  callable->handler_object = Py_NewRef(handler);
  callable->handler = nb::cast<const CallHandler*>(nb::handle(handler));
  return self;
}

void destroy(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  Py_DECREF(reinterpret_cast<Callable*>(self)->handler_object);
  reinterpret_cast<freefunc>(PyType_GetSlot(type, Py_tp_free))(self);
  Py_DECREF(reinterpret_cast<PyObject*>(type));
}

}  // namespace

std::string_view CallArguments::name(std::size_t index) const {
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(names, index), &size);
  if (text) return {text, static_cast<std::size_t>(size)};
  PyErr_Clear();
  return "<a name that is not valid Unicode>";
}

void add_callable_type(nb::module_& module) {
  const nb::class_<CallHandler> handler_type(module, "CallHandler");
  static PyMemberDef members[] = {
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(Callable, entry), READONLY, nullptr}, {}};
  static PyType_Slot slots[] = {{Py_tp_new, reinterpret_cast<void*>(create)},
                                {Py_tp_dealloc, reinterpret_cast<void*>(destroy)},
                                {Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)},
                                {Py_tp_members, members},
                                {}};
  static PyType_Spec spec = {"crosswarp._core.Callable", sizeof(Callable), 0,
                             Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_VECTORCALL,
                             slots};
  module.attr("Callable") = checked(PyType_FromSpec(&spec));
}

}  // namespace crosswarp::python

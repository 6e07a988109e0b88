#include "python/interpreter.hpp"

#include <array>
#include <chrono>
#include <new>
#include <thread>

#include "runtime/fail.hpp"
#include "runtime/launch/supervisor.hpp"
#include "runtime/platform/fork_safe_lock.hpp"

namespace crosswarp::python {
namespace {

// These references are never given up: the extension lives until the process ends.
Helpers helper_functions;
nb::handle base_error, compile_error, launch_error, kernel_fault, check_fault, issue_warning;

nb::handle keep(nb::handle module, const char* name) { return nb::getattr(module, name).release(); }

/// Messages quote sources and paths, which need not be UTF-8.
nb::object decoded(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), text.size(), "backslashreplace"));
}

void set_error(nb::handle type, std::string_view message) {
  if (const nb::object text = decoded(message)) PyErr_SetObject(type.ptr(), text.ptr());
}

}  // namespace

const Helpers& helpers() { return helper_functions; }

void connect_to_interpreter() {
  const nb::module_ errors = nb::module_::import_("crosswarp._errors");
  base_error = keep(errors, "Error");
  compile_error = keep(errors, "CompileError");
  launch_error = keep(errors, "LaunchError");
  kernel_fault = keep(errors, "KernelFault");
  check_fault = keep(errors, "check_fault");
  issue_warning = keep(errors, "issue_warning");
  const nb::module_ interop = nb::module_::import_("crosswarp._interop");
  helper_functions = {.adapt = keep(interop, "adapt"),
                      .allocate_results = keep(interop, "allocate_results"),
                      .describe = keep(interop, "describe"),
                      .dtype_name = keep(interop, "dtype_name"),
                      .flatten = keep(interop, "flatten"),

                      .is_main_thread = keep(interop, "is_main_thread"),
                      .number_of = keep(interop, "number_of"),
                      .numpy_api = keep(interop, "numpy_api"),
                      .numpy_dtype = keep(interop, "numpy_dtype"),
                      .refusal = keep(interop, "refusal"),
                      .write_stdout = keep(interop, "write_stdout")};
  Py_AtExit(platform::shut_out_other_threads);
  nb::register_exception_translator(
      [](const std::exception_ptr& error, void*) { set_python_error(error); });
}

void set_python_error(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (nb::python_error& raised) {
    if (const std::string place = take_interrupted_place(); !place.empty()) {
      const nb::object note = decoded(place);
      if (!note ||
          !nb::steal(PyObject_CallMethod(raised.value().ptr(), "add_note", "O", note.ptr())))
        PyErr_Clear();
    }
    raised.restore();
  } catch (const CheckFault& thrown) {
    const nb::object message = decoded(thrown.what());
    const nb::object findings = decoded(to_json(thrown.findings()));
    if (!message || !findings) return;
    const nb::object fault = nb::steal(
        PyObject_CallFunctionObjArgs(check_fault.ptr(), message.ptr(), findings.ptr(), nullptr));
    if (fault) PyErr_SetObject(kernel_fault.ptr(), fault.ptr());
  } catch (const CompileError& thrown) {
    set_error(compile_error, thrown.what());
  } catch (const LaunchError& thrown) {
    set_error(launch_error, thrown.what());
  } catch (const KernelFault& thrown) {
    set_error(kernel_fault, thrown.what());
  } catch (const std::bad_alloc&) {
    set_error(base_error, "out of memory");
  } catch (const std::exception& thrown) {
    set_error(base_error, thrown.what());
  }
}

void park_thread() {
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

nb::object call(nb::handle function, std::initializer_list<nb::handle> arguments) {
  std::array<PyObject*, 4> pointers{};
  std::size_t count = 0;
  for (const nb::handle argument : arguments) pointers.at(count++) = argument.ptr();
  PyObject* result = nullptr;
  try {
    result = PyObject_Vectorcall(function.ptr(), pointers.data(), count, nullptr);
  } catch (const std::exception&) {
    throw;
  } catch (...) {
    park_thread();
  }
  return checked(result);
}

void ReleasedGil::acquire() {
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    park_thread();
  }
}

void ReleasedGil::with_gil(const std::function<void()>& work) {
  acquire();
  std::exception_ptr error;
  try {
    work();
  } catch (const std::exception&) {
    error = std::current_exception();
  }
  thread_ = PyEval_SaveThread();
  if (error) std::rethrow_exception(error);
}

void ReleasedGil::handle_signals() {
  if (!gets_signals_) return;
  with_gil([&] {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    gets_signals_ = call(helpers().is_main_thread).is(Py_True);
  });
}

void ReleasedGil::print(std::string_view text) {
  with_gil([&] { call(helpers().write_stdout, {checked(decoded(text).release().ptr())}); });
}

void ReleasedGil::warn(const Finding& finding) {
  with_gil(
      [&] { call(issue_warning, {checked(decoded(to_json({&finding, 1})).release().ptr())}); });
}

std::string Subject::text() const {
  if (kernel.empty()) return fmt::format("{} '{}'", role, name);
  if (name.empty()) return fmt::format("kernel '{}': {}", kernel, role);
  return fmt::format("kernel '{}': {} '{}'", kernel, role, name);
}

void Subject::refuse(std::string_view expected, nb::handle got) const {
  const nb::str description(python::call(helpers().describe, {got}));
  fail("{} expects {}, but got {}", text(), expected, description.c_str());
}

void Subject::blame(const nb::python_error& error) const {
  const nb::object raised = python::call(helpers().refusal, {decoded(text()), error.value()});
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
  throw nb::python_error();
}

nb::object Subject::call(nb::handle function, std::initializer_list<nb::handle> arguments) const {
  try {
    return python::call(function, arguments);
  } catch (const nb::python_error& error) {
    blame(error);
  }
}

}  // namespace crosswarp::python

// Living with the interpreter: its lock, its signals, its exit, and errors in both directions.
#pragma once

#include <nanobind/nanobind.h>

#include <exception>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

#include "crosswarp/check.hpp"

namespace crosswarp::python {

namespace nb = nanobind;

/// The functions of crosswarp._interop, which handles whatever is rare or belongs to one library.
struct Helpers {
  nb::handle adapt, allocate_results, describe, dtype_name, flatten, is_main_thread, number_of,
      numpy_api, numpy_dtype, refusal, write_stdout;
};

const Helpers& helpers();

void connect_to_interpreter();

/// Sets the Python error that stands for a C++ one.
void set_python_error(const std::exception_ptr& error);

/// Python ends a daemon thread at exit by unwinding its stack, which would run our destructors
/// without the GIL. Such a thread waits here for the process to end instead.
[[noreturn]] void park_thread();

nb::object call(nb::handle function, std::initializer_list<nb::handle> arguments = {});

/// Takes a new reference from the C API, or throws its error.
nb::object checked(PyObject* result);

/// Lets other Python threads run for as long as it lives.
class ReleasedGil {
 public:
  ReleasedGil() : thread_(PyEval_SaveThread()) {}
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil() { acquire(); }

  /// For `LaunchOptions::poll`: runs signal handlers, and throws what they raise.
  std::function<void()> signal_poll() {
    return [this] { handle_signals(); };
  }

  /// For `LaunchOptions::print`: writes to `sys.stdout`, and throws what that raises.
  std::function<void(std::string_view)> printer() {
    return [this](std::string_view text) { print(text); };
  }

  /// For `LaunchOptions::warn`: issues a Python warning, and throws it if warnings are errors.
  std::function<void(const Finding&)> warner() {
    return [this](const Finding& finding) { warn(finding); };
  }

  void with_gil(const std::function<void()>& work);

 private:
  void acquire();
  void handle_signals();
  void print(std::string_view text);
  void warn(const Finding& finding);

  PyThreadState* thread_;
  bool gets_signals_ = true;
};

/// The part of a call that an error is about.
struct Subject {
  std::string_view kernel;
  std::string_view role;    ///< "parameter", "input", "output", or an option's own name.
  std::string_view name{};  ///< Empty for an option.

  std::string text() const;
  [[noreturn]] void refuse(std::string_view expected, nb::handle got) const;

  /// Throws the error as a LaunchError about this subject, unless it is an interrupt or an exit.
  [[noreturn]] void blame(const nb::python_error& error) const;

  /// Calls a function whose failure is this subject's fault.
  nb::object call(nb::handle function, std::initializer_list<nb::handle> arguments = {}) const;
};

}  // namespace crosswarp::python

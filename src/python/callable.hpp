// Calls that reach C++ with no tuple, dictionary or method lookup on the way.
#pragma once

#include <span>

#include "python/interpreter.hpp"

namespace crosswarp::python {

struct CallArguments {
  std::span<PyObject* const> positional;
  std::span<PyObject* const> named;
  PyObject* names;  ///< A tuple with one name for each of `named`.

  std::string_view name(std::size_t index) const;
};

/// What a `_core.Callable` does when it is called.
class CallHandler {
 public:
  virtual ~CallHandler() = default;
  virtual nb::object call(const CallArguments& arguments) const = 0;
};

/// Adds `Callable(handler)`, the base of the Python classes whose calls must be quick.
void add_callable_type(nb::module_& module);

}  // namespace crosswarp::python

// What every C function needs: checked access to handles, and exceptions turned into handler calls.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// The C declarations are exactly what the library exports.
#pragma GCC visibility push(default)
#include "mlx/c/mlx.h"
#pragma GCC visibility pop

namespace crosswarp::mlxc {

// Specialised for each handle type: `Value` is what its `ctx` points at, `name` its name in C.
template <class Handle>
struct HandleTraits;

#define CROSSWARP_MLXC_HANDLE(Handle, ...)            \
  template <>                                         \
  struct HandleTraits<Handle> {                       \
    using Value = __VA_ARGS__;                        \
    static constexpr std::string_view name = #Handle; \
  }

template <class Handle>
using ValueOf = typename HandleTraits<Handle>::Value;

CROSSWARP_MLXC_HANDLE(mlx_string, std::string);
CROSSWARP_MLXC_HANDLE(mlx_vector_string, std::vector<std::string>);

[[noreturn]] void throw_null(std::string_view parameter);
[[noreturn]] void throw_empty(std::string_view parameter, std::string_view type);

template <class T>
T& pointee(T* pointer, std::string_view parameter) {
  if (pointer == nullptr) throw_null(parameter);
  return *pointer;
}

inline std::string text_of(const char* text, std::string_view parameter) {
  return &pointee(text, parameter);
}

template <class T>
std::span<T> span_of(T* data, std::size_t size, std::string_view parameter) {
  if (data == nullptr && size != 0) throw_null(parameter);
  return {data, size};
}

template <class Handle>
ValueOf<Handle>& value_of(Handle handle, std::string_view parameter) {
  if (handle.ctx == nullptr) throw_empty(parameter, HandleTraits<Handle>::name);
  return *static_cast<ValueOf<Handle>*>(handle.ctx);
}

template <class Handle>
Handle new_handle(ValueOf<Handle> value) {
  return {new ValueOf<Handle>(std::move(value))};
}

template <class Handle>
void assign(Handle* result, ValueOf<Handle> value) {
  Handle& handle = pointee(result, "the result");
  if (handle.ctx == nullptr) {
    handle = new_handle<Handle>(std::move(value));
  } else {
    *static_cast<ValueOf<Handle>*>(handle.ctx) = std::move(value);
  }
}

template <class Handle>
int free_handle(Handle handle) {
  delete static_cast<ValueOf<Handle>*>(handle.ctx);
  return 0;
}

// Two steps, so that the handler runs outside any catch block: it may exit or longjmp.
void remember_current_exception(const char* function) noexcept;
void report_remembered_exception();

// Gives what `body` returns, or reports its exception and gives `fallback`.
template <class Body, class Result = std::invoke_result_t<Body>>
Result result_of(const char* function, Body body, Result fallback = {}) {
  try {
    return body();
  } catch (...) {
    remember_current_exception(function);
  }
  report_remembered_exception();
  return fallback;
}

// Gives 0, or reports the exception of `body` and gives 1.
template <class Body>
int status_of(const char* function, Body body) {
  return result_of(
      function,
      [&] {
        body();
        return 0;
      },
      1);
}

// For the many functions that compute one value: a new handle to it, or its place in `result`.
template <class Handle, class Compute>
Handle create(const char* function, Compute compute) {
  return result_of(function, [&] { return new_handle<Handle>(compute()); });
}

template <class Result, class Compute>
int store(const char* function, Result* result, Compute compute) {
  return status_of(function, [&] {
    Result& place = pointee(result, "the result");
    if constexpr (std::is_class_v<Result>) {
      assign(&place, compute());
    } else {
      place = compute();
    }
  });
}

}  // namespace crosswarp::mlxc

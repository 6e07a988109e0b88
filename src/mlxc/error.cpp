#include <fmt/format.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <new>

#include "crosswarp/error.hpp"
#include "mlxc/boundary.hpp"

namespace crosswarp::mlxc {
namespace {

void print_and_exit(const char* message, void* /*data*/) {
  std::fflush(stdout);
  std::fprintf(stderr, "MLX error: %s\n", message);
  std::exit(255);
}

struct Handler {
  mlx_error_handler_func function = print_and_exit;
  void* data = nullptr;
  std::shared_ptr<void> owner;  // Shared, since another thread may replace a running handler.
};

std::mutex handler_mutex;
Handler handler;

// Empty if there was no memory for the message.
thread_local std::string remembered_message;

void call_handler(const std::string& message) {
  const Handler current = [] {
    const std::scoped_lock lock(handler_mutex);
    return handler;
  }();
  current.function(message.empty() ? "out of memory" : message.c_str(), current.data);
}

const char* current_exception_text() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return "out of memory";
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "unknown exception";
  }
}

std::string printed(const char* format, std::va_list arguments) {
  std::va_list for_length;
  va_copy(for_length, arguments);
  const int length = std::vsnprintf(nullptr, 0, format, for_length);
  va_end(for_length);
  if (length < 0) return format;
  std::string text(length, '\0');
  std::vsnprintf(text.data(), text.size() + 1, format, arguments);
  return text;
}

}  // namespace

void throw_null(std::string_view parameter) {
  throw LaunchError(fmt::format("{} is a null pointer", parameter));
}

void throw_empty(std::string_view parameter, std::string_view type) {
  throw LaunchError(fmt::format("expected a non-empty {} for {}", type, parameter));
}

void remember_current_exception(const char* function) noexcept {
  try {
    remembered_message = fmt::format("[{}] {}", function, current_exception_text());
  } catch (...) {
    remembered_message.clear();
  }
}

void report_remembered_exception() { call_handler(std::exchange(remembered_message, {})); }

}  // namespace crosswarp::mlxc

using namespace crosswarp::mlxc;

void mlx_set_error_handler(mlx_error_handler_func function, void* data, void (*dtor)(void*)) {
  status_of(__func__, [&] {
    Handler next{function != nullptr ? function : print_and_exit, data, nullptr};
    if (dtor != nullptr) next.owner = std::shared_ptr<void>(data, dtor);
    const std::scoped_lock lock(handler_mutex);
    std::swap(handler, next);
  });
}

// mlx-c chose the name.
void _mlx_error(const char* file, const int line, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const std::string message = result_of("mlx_error", [&] {
    return fmt::format("{} at {}:{}", printed(&pointee(format, "fmt"), arguments),
                       text_of(file, "file"), line);
  });
  va_end(arguments);
  if (!message.empty()) call_handler(message);
}

#pragma once

#include <gmock/gmock.h>

#include <deque>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "mlx/c/mlx.h"

// Collects errors instead of exiting, fails on any that a test leaves, and frees its arrays.
class MlxTest : public testing::Test {
 protected:
  MlxTest() {
    const auto collect = [](const char* message, void* errors) {
      *static_cast<std::string*>(errors) += message;
    };
    mlx_set_error_handler(collect, &errors_, nullptr);
  }

  ~MlxTest() override {
    for (const mlx_array array : arrays_) mlx_array_free(array);
    mlx_stream_free(stream);
    mlx_set_error_handler(nullptr, nullptr, nullptr);
    EXPECT_EQ(errors_, "");
  }

  mlx_array& keep(mlx_array array = mlx_array_new()) { return arrays_.emplace_back(array); }

  template <class T>
  mlx_array make(const std::vector<T>& values, const std::vector<int>& shape, mlx_dtype dtype) {
    return keep(
        mlx_array_new_data(values.data(), shape.data(), static_cast<int>(shape.size()), dtype));
  }

  // The array that `operation(&result, arguments..., stream)` gives.
  template <class Operation, class... Arguments>
  mlx_array call(Operation operation, Arguments... arguments) {
    mlx_array& result = keep();
    EXPECT_EQ(operation(&result, arguments..., stream), 0) << errors_;
    return result;
  }

  // The message of such an operation that fails.
  template <class Operation, class... Arguments>
  std::string refusal(Operation operation, Arguments... arguments) {
    mlx_array& result = keep();
    std::string message = failure(operation(&result, arguments..., stream));
    EXPECT_EQ(result.ctx, nullptr);
    return message;
  }

  std::string failure(int status) {
    EXPECT_EQ(status, 1);
    return take_errors();
  }

  std::string take_errors() { return std::exchange(errors_, {}); }

  template <class Handle>
  static std::string text(Handle handle, int (*tostring)(mlx_string*, Handle)) {
    mlx_string string = mlx_string_new();
    std::string result = tostring(&string, handle) == 0 ? mlx_string_data(string) : "";
    mlx_string_free(string);
    return result;
  }

  static std::string text(mlx_array array) { return text(array, mlx_array_tostring); }

  template <class T>
  static std::vector<T> values(mlx_array array) {
    const auto* data = reinterpret_cast<const T*>(mlx_array_data_uint8(array));
    const std::span elements(data, mlx_array_nbytes(array) / sizeof(T));
    return {elements.begin(), elements.end()};
  }

  mlx_stream stream = mlx_default_gpu_stream_new();

 private:
  std::string errors_;
  std::deque<mlx_array> arrays_;
};

#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "support/kernels.hpp"

namespace crosswarp::cuda_lib {

/// Loads a file of tests/cuda_lib/kernels.
inline Module load_kernels(std::string_view file, const CompileOptions& options = {}) {
  return load(std::filesystem::path(CROSSWARP_SOURCE_DIR) / "tests/cuda_lib/kernels" / file,
              options);
}

/// Runs the `expression` of each row, in one kernel, for each x and y. The file says what an
/// expression may use. Calls `complaint(row, index, result)`, and fails unless it returns "".
template <class Out, class In, class Rows, class Complaint>
void check_expressions(std::string_view file, const Rows& rows, const std::vector<In>& x,
                       const std::vector<In>& y, Complaint complaint, CompileOptions options = {}) {
  std::string& expressions = options.defines["EXPRESSIONS"];
  for (const auto& row : rows) expressions += fmt::format("KEEP({}) ", row.expression);
  std::vector<Out> results(std::size(rows) * x.size());
  load_kernels(file, options)["evaluate"](
      {Array::view(x), Array::view(y), Array::view(results), static_cast<int>(x.size())},
      {.total_threads = x.size(), .group_size = 256});
  const Out* result = results.data();
  for (const auto& row : rows) {
    int failures = 0;
    for (std::size_t i = 0; i < x.size() && failures < 3; ++i) {
      const std::string problem = complaint(row, i, result[i]);
      if (problem.empty()) continue;
      ++failures;
      ADD_FAILURE() << fmt::format("{} at {}, with x={} and y={}, gave {}: {}", row.expression, i,
                                   x[i], y[i], result[i], problem);
    }
    result += x.size();
  }
}

template <class Number>
std::string unless_equal(Number got, Number expected) {
  return got == expected ? "" : fmt::format("expected {}", expected);
}

}  // namespace crosswarp::cuda_lib

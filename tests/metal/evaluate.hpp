// Running a few statements of Metal in one thread.
#pragma once

#include <string>
#include <vector>

#include "support/arrays.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {

using Floats = std::vector<float>;

/// The values that `body` gives to `put`, a vector's components one by one. It can read `in`, which
/// holds 0, 1, 2 ... 63, and `fixed`, which holds the same in the constant address space.
inline Floats evaluate(const std::string& body, const std::string& declarations = "",
                       const CompileOptions& options = {}) {
  const Module module = metal_module(declarations + R"(
    struct Recorder {
      device float* out;
      void operator()(float x) { out[int(++out[0])] = x; }
      template <class T, int N> void operator()(packed_vec<T, N> v) {
        for (int i = 0; i < N; ++i) (*this)(float(v[i]));
      }
    };
    kernel void run(device float* out, device float* in, constant float* fixed) {
      Recorder put{out};)" + body + "\n}",
                                     options);
  const Array out = Array::zeros({256}, Dtype::float32);
  module["run"]({out, iota({64}), iota({64})}, {.total_threads = 1});
  const Floats values = values_of(out);
  return {values.begin() + 1, values.begin() + 1 + static_cast<int>(values[0])};
}

}  // namespace crosswarp::test

#pragma once

#include <string>

#include "support/arrays.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {

inline Module compile_cuda(const std::string& source, CompileOptions options = {}) {
  options.language = Language::cuda;
  return compile(source, options);
}

/// Loads a file of tests/cuda/kernels.
inline Module load_cuda(const std::string& name, const CompileOptions& options = {}) {
  return load(CROSSWARP_SOURCE_DIR "/tests/cuda/kernels/" + name, options);
}

/// Runs a kernel that is written with kernels/check.cuh, in one group of 64 threads.
inline void expect_checks_hold(const Kernel& kernel) {
  const Array report = Array::zeros({2}, Dtype::int32);
  kernel({report, 1}, {.groups = 1, .group_size = 64, .shared_bytes = 1024});
  const std::vector<int> values = values_of<int>(report);
  EXPECT_GT(values[0], 0) << kernel.name() << " checked nothing";
  EXPECT_EQ(values[1], 0) << kernel.name() << " failed the check on that line";
}

}  // namespace crosswarp::test

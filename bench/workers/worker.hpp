// A worker is a process that runs kernels for one contender, as bench/harness/worker.py asks.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace bench {

/// An array, or a number held as an array of one element.
struct Argument {
  std::shared_ptr<void> data;
  std::size_t bytes = 0;
  std::int64_t count = 0;
  std::string dtype;
  bool is_number = false;
};

using Size = std::array<std::size_t, 3>;

struct Launch {
  std::string source;
  bool is_cuda = false;
  std::string kernel;
  std::optional<Size> total_threads;
  std::optional<Size> groups;
  std::optional<Size> group_size;
};

/// Runs the kernel once, and returns when its results are in the arguments' memory.
using Run = std::function<void()>;

// Each worker program defines these two.
std::string describe_contender();
Run prepare(const Launch& launch, const std::vector<Argument>& arguments);

}  // namespace bench

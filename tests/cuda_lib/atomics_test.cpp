#include "cuda_lib/kernels.hpp"

namespace crosswarp::cuda_lib {
namespace {

using Expected = std::vector<std::pair<const char*, std::int64_t>>;

Expected of_cells(std::int64_t n) {
  const std::int64_t sum = n * (n - 1) / 2, eighth = n / 8;
  std::int64_t parity = 0;
  for (std::int64_t i = 0; i < n; ++i) parity ^= i * i;
  return {
      {"float4.z", 3 * n},
      {"float4.w", sum},
      {"atomic_ref max", n - 1},
      {"half2.x", n},
      {"half2.y", -n / 2},
      {"bfloat162.y", 2 * eighth},
      {"bfloat16's old values", eighth * (eighth - 1) / 2},
      {"sub", -sum},
      {"max", 100},
      {"exchange", sum},
      {"inc", n % 100},
      {"dec", 100 - n % 100},
      {"xor", parity},
      {"16-bit CAS, low", n / 2},
      {"16-bit CAS, high", n},
      {"reduce_update_async", sum},
      {"exclusive_scan_update", sum},
  };
}

Expected of_wide_cells(std::int64_t n) {
  const std::int64_t sum = n * (n - 1) / 2;
  return {
      {"double", (sum << 30) + n},      {"64-bit add", sum << 30},
      {"64-bit CAS", sum << 30},        {"64-bit or", (std::int64_t{1} << 50) - 1},
      {"64-bit min", -((n - 1) << 33)},
  };
}

void expect_every_update_to_count(const char* kernel, unsigned threads, unsigned group_size,
                                  Expected (*expected_of)(std::int64_t)) {
  const Expected expected = expected_of(threads);
  const Array zeros = Array::zeros({128}, Dtype::uint32);
  std::vector<std::int64_t> out(expected.size());
  load_kernels("atomics.cu")[kernel]({zeros, Array::view(out)},
                                     {.total_threads = threads, .group_size = group_size});
  for (std::size_t i = 0; i < out.size(); ++i) {
    EXPECT_EQ(out[i], expected[i].second) << expected[i].first;
  }
}

TEST(CudaAtomics, NoUpdateOfDeviceMemoryIsLost) {
  expect_every_update_to_count("in_device_memory<Cells>", 1984, 64, of_cells);
}

TEST(CudaAtomics, NoUpdateOfGroupMemoryIsLost) {
  expect_every_update_to_count("in_group_memory<Cells>", 992, 992, of_cells);
}

TEST(CudaAtomics, NoUpdateOf64BitsIsLost) {
  expect_every_update_to_count("in_device_memory<WideCells>", 1984, 64, of_wide_cells);
  expect_every_update_to_count("in_group_memory<WideCells>", 992, 992, of_wide_cells);
}

}  // namespace
}  // namespace crosswarp::cuda_lib

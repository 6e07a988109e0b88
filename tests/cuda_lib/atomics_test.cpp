#include "cuda_lib/kernels.hpp"

namespace crosswarp::cuda_lib {
namespace {

void expect_every_update_to_count(const char* kernel, unsigned threads, unsigned group_size) {
  const double n = threads, sum = n * (n - 1) / 2, eighth = n / 8;
  unsigned parity = 0;
  for (unsigned i = 0; i < threads; ++i) parity ^= i * i;
  const std::vector<std::pair<const char*, double>> expected = {
      {"float4.z", 3 * n},
      {"float4.w", sum},
      {"double", sum + n * 0x1p-30},
      {"64-bit add", sum * 0x1p30},
      {"64-bit CAS", sum * 0x1p30},
      {"64-bit or", 0x1p50 - 1},
      {"64-bit min", -0x1p33 * (n - 1)},
      {"sub", -sum},
      {"max", 100},
      {"exchange", sum},
      {"inc", threads % 100},
      {"dec", 100 - threads % 100},
      {"xor", parity},
      {"atomic_ref max", n - 1},
      {"half2.x", n},
      {"half2.y", -n / 2},
      {"bfloat162.y", 2 * eighth},
      {"bfloat16's old values", eighth * (eighth - 1) / 2},
      {"16-bit CAS, low", n / 2},
      {"16-bit CAS, high", n},
      {"reduce_update_async", sum},
      {"exclusive_scan_update", sum},
  };
  const Array zeros = Array::zeros({64}, Dtype::uint64);
  std::vector<double> out(expected.size());
  load_kernels("atomics.cu")[kernel]({zeros, Array::view(out)},
                                     {.total_threads = threads, .group_size = group_size});
  for (std::size_t i = 0; i < out.size(); ++i) {
    EXPECT_EQ(out[i], expected[i].second) << expected[i].first;
  }
}

TEST(CudaAtomics, NoUpdateOfDeviceMemoryIsLost) {
  expect_every_update_to_count("in_device_memory", 1984, 64);
}

TEST(CudaAtomics, NoUpdateOfGroupMemoryIsLost) {
  expect_every_update_to_count("in_group_memory", 992, 992);
}

}  // namespace
}  // namespace crosswarp::cuda_lib

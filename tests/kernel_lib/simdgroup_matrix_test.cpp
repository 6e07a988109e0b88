#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "kernel_lib/kernels.hpp"

namespace crosswarp::kernel_lib {
namespace {

void expect_product_right(const char* kernel, Dtype in, Dtype out) {
  std::mt19937 random(5);
  std::vector<float> a(256), b(256), c(256);
  // Small enough for every sum to be exact as a bfloat.
  for (std::vector<float>* matrix : {&a, &b, &c}) {
    for (float& value : *matrix) value = static_cast<float>(random() % 7) - 3;
  }
  const Array sum = Array::view(c).astype(out).copy();
  load_kernels("simdgroup_matrix.metal")[kernel](
      {Array::view(a).astype(in), Array::view(b).astype(in), sum},
      {.groups = 1, .group_size = 128});
  const Array result = sum.astype(Dtype::float32);
  for (int at = 0; at < 256; ++at) {
    const float* row = &a[at - at % 16];
    ASSERT_EQ(result.elements<float>()[at],
              std::inner_product(row, row + 16, &b[at % 16 * 16], c[at]))
        << kernel << " at " << at;
  }
}

std::vector<float> run_on_counting_matrix(const char* kernel, int results) {
  std::vector<float> matrix(64), values(results);
  std::iota(matrix.begin(), matrix.end(), 0);
  load_kernels("simdgroup_matrix.metal")[kernel]({Array::view(matrix), Array::view(values)},
                                                 {.groups = 1, .group_size = 32});
  return values;
}

TEST(SimdgroupMatrix, MultipliesTilesOfAnyFloatType) {
  expect_product_right("product<float, float>", Dtype::float32, Dtype::float32);
  expect_product_right("product<half, float>", Dtype::float16, Dtype::float32);
  expect_product_right("product<half, half>", Dtype::float16, Dtype::float16);
  expect_product_right("product<bfloat, bfloat>", Dtype::bfloat16, Dtype::bfloat16);
}

TEST(SimdgroupMatrix, HasTheLayoutOfApplesGpus) {
  const std::vector<float> held = run_on_counting_matrix("elements", 64);
  for (int lane = 0; lane < 32; ++lane) {
    const int row = lane / 16 * 4 + lane / 2 % 4, column = lane / 8 % 2 * 4 + lane % 2 * 2;
    EXPECT_EQ(held[2 * lane], 8 * row + column);
    EXPECT_EQ(held[2 * lane + 1], 8 * row + column + 1);
  }
}

TEST(SimdgroupMatrix, MakesDiagonalAndFilledMatricesAndStoresTransposed) {
  const std::vector<float> results = run_on_counting_matrix("scale", 128);
  for (int at = 0; at < 64; ++at) {
    const int row = at / 8, column = at % 8;
    EXPECT_EQ(results[at], 3 * (8 * column + row));
    EXPECT_EQ(results[64 + at], 2 * (64 * row + 28));
  }
}

}  // namespace
}  // namespace crosswarp::kernel_lib

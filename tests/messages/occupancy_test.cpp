#include "messages/support.hpp"

namespace crosswarp::test {
namespace {

using testing::ElementsAre;

TEST(Occupancy, AKernelGetsTheHostsAnswers) {
  const Module module = compile(R"(
    __global__ void __launch_bounds__(96) child(int* y) {
      __shared__ int tile[1000];
      tile[threadIdx.x] = threadIdx.x;
      __syncthreads();
      y[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
    }
    __global__ void parent(int* y, int size, int bytes) {
      cudaOccupancyMaxPotentialBlockSize(&y[0], &y[1], child);
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&y[2], child, size, bytes);
      cudaDeviceGetAttribute(&y[3], cudaDevAttrMultiProcessorCount, 0);
      int blocks;
      cudaOccupancyMaxPotentialBlockSize(&blocks, &y[4], child, 0, 32);
    })",
                                {.language = Language::cuda});
  const Kernel child = module["child"];
  const KernelInfo info = child.info();
  EXPECT_EQ(info.max_group_size, 96);
  EXPECT_EQ(info.shared_bytes, 4000);
  EXPECT_GT(info.occupancy.groups_per_unit, 0);
  const auto units = info.occupancy.resident_groups / info.occupancy.groups_per_unit;
  for (const auto& [size, bytes] : {std::pair(32, 0), {96, 40'000}, {33, 1000}, {64, 1 << 20}}) {
    const Array y = Array::zeros({5}, Dtype::int32);
    module["parent"]({y, size, bytes}, {.groups = 1, .group_size = 1});
    EXPECT_THAT(values_of<unsigned>(y),
                ElementsAre(info.occupancy.resident_groups, info.best_group_size,
                            child.occupancy(size, bytes).groups_per_unit, units, 32));
  }
  EXPECT_EQ(child.occupancy(64, 1 << 20).groups_per_unit, 0);
  EXPECT_THAT([&] { child.occupancy(97); }, throws<LaunchError>("at most 96"));
  EXPECT_THAT([&] { child.occupancy(32, -1); }, throws<LaunchError>("negative"));
}

TEST(Occupancy, AMetalKernelAsksThroughOurHeader) {
  const Module module = metal_module(R"(#include <crosswarp/launch.h>
    [[max_total_threads_per_threadgroup(64)]] kernel void child(device int* y) { *y = 1; }
    kernel void parent(device uint* y) {
      y[0] = crosswarp::best_group_size(child);
      y[1] = crosswarp::resident_groups(child, y[0]);
    })");
  const Array y = Array::zeros({2}, Dtype::uint32);
  module["parent"]({y}, {.total_threads = 1});
  EXPECT_THAT(values_of<unsigned>(y),
              ElementsAre(64, module["child"].info().occupancy.resident_groups));
}

}  // namespace
}  // namespace crosswarp::test

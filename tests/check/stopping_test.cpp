#include <stdexcept>

#include "support/arrays.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

constexpr const char* endless = R"(
    __global__ void spin(volatile int* flag) {
      while (*flag == 0) {}
    }
    __global__ void count(int* y, unsigned step) {
      for (unsigned i = 0; i != 7; i += step) y[0] += i;
    }
    __global__ void last_group(int* y, unsigned step) {
      __shared__ int sum;
      for (unsigned i = 1; blockIdx.x == gridDim.x - 1 && i != 0; i += step) {
        __syncthreads();
        sum = i;
      }
      y[0] = sum;
    }
    __global__ void parent(int* y, unsigned step) { count<<<1, 1, 0, cudaStreamFireAndForget>>>(y, step); }
    __global__ void many(int* y) { if (blockIdx.y == 70000) y[0] = 1; }
)";

class Stopping : public testing::Test {
 protected:
  const Module module_ = compile(endless, {.language = Language::cuda});
  const Array y_ = Array::zeros({1}, Dtype::int32);
};

TEST_F(Stopping, ATimeLimitNamesTheLoopAndTheProcessGoesOn) {
  const LaunchOptions limited{.groups = 8, .group_size = 64, .time_limit = 0.02};
  EXPECT_THAT([&] { module_["spin"]({y_}, limited); },
              throws<KernelFault>("<source>:3:", "kernel 'spin'", "time limit of 0.02 s"));
  EXPECT_THAT([&] { module_["count"]({y_, 2}, limited); }, throws<KernelFault>("<source>:6:"));
  EXPECT_THAT([&] { module_["last_group"]({y_, 2}, limited); },
              throws<KernelFault>("<source>:10:"));
  EXPECT_THAT([&] { module_["parent"]({y_, 2}, limited); },
              throws<KernelFault>("<source>:6:", "kernel 'count'"));
  EXPECT_THAT(
      [&] {
        module_["many"]({y_},
                        {.groups = Size3(1 << 24, 60'000), .group_size = 32, .time_limit = 0.02});
      },
      throws<KernelFault>("kernel 'many'", "time limit"));
  EXPECT_THAT(
      [&] {
        module_["count"]({y_, 2},
                         {.groups = 1, .group_size = 1, .check = true, .time_limit = 0.02});
      },
      throws<KernelFault>("<source>:6:", "time limit"));

  const Array sum = Array::zeros({1}, Dtype::int32);
  module_["count"]({sum, 1}, {.groups = 1, .group_size = 1, .time_limit = 1000});
  EXPECT_EQ(values_of<int>(sum).front(), 21);
}

TEST_F(Stopping, PollStopsAThreadThatNeverEndsWhereverItRuns) {
  const auto interrupt = [] { throw std::domain_error("interrupted"); };
  for (const int groups : {1, 2, 500}) {
    const LaunchOptions options{.groups = groups, .group_size = 64, .poll = interrupt};
    EXPECT_THROW(module_["last_group"]({y_, 2}, options), std::domain_error);
    EXPECT_THROW(module_["parent"]({y_, 2}, options), std::domain_error);
  }
}

TEST_F(Stopping, ANegativeLimitIsRefused) {
  EXPECT_THAT([&] { module_["count"]({y_, 1}, {.groups = 1, .time_limit = -1}); },
              throws<LaunchError>("time_limit", "-1"));
}

}  // namespace
}  // namespace crosswarp::test

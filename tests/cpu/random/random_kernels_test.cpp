// RANDOM_KERNELS=FIRST,COUNT in the environment runs other seeds. campaign.cpp is for long runs.
#include <gtest/gtest.h>

#include <cstdlib>
#include <sstream>

#include "cpu/random/random_kernel.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

class RandomKernels : public testing::TestWithParam<Word> {};

TEST_P(RandomKernels, AgreeWithTheReference) {
  const RandomKernel kernel(GetParam());
  std::vector modes{on_cpu() ? kernel.usual_mode() : Mode::portable};
  if (on_cpu() && GetParam() % 16 == 0) modes = kernel.modes();
  for (const Mode mode : modes) EXPECT_EQ(kernel.run(mode), std::nullopt) << kernel.describe(mode);
}

auto seeds() {
  Word first = 0;
  Word count = 120;
  if (const char* range = std::getenv("RANDOM_KERNELS")) {
    char comma = 0;
    std::istringstream(range) >> first >> comma >> count;
  }
  return testing::Range(first, first + count);
}

INSTANTIATE_TEST_SUITE_P(Seeded, RandomKernels, seeds(), testing::PrintToStringParamName());

}  // namespace
}  // namespace crosswarp::test

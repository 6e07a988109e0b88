// What only C++ callers can reach. The Python tests here hold the operations to NumPy.
#include <gmock/gmock.h>

#include <crosswarp/crosswarp.hpp>
#include <thread>

namespace crosswarp {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Operations, OperatorsTakeArraysAndNumbersOnEitherSide) {
  const Array a = Array::copy_of(std::vector{-7, 2, 9});
  const Expression formula = where((a > 0) & (a != 9), 1 - a * 2U, -a % 4 + (a << 1) / 4);
  EXPECT_EQ(formula.dtype(), Dtype::float64);
  EXPECT_THAT(formula.eval().elements<double>(), ElementsAre(-0.5, -3, 7.5));
  EXPECT_THAT(formula.reduce(Reduction::argmin).elements<std::int64_t>(), ElementsAre(1));
}

TEST(Operations, ThreadsShareAFormula) {
  const Array x = Array::full({1000}, 2, Dtype::float32);
  std::vector<float> totals(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(totals.size());
    for (std::size_t k = 0; k < totals.size(); ++k) {
      threads.emplace_back([&, k] {
        totals[k] = map_reduce("x * k", Reduction::sum, {{"x", x}, {"k", k}}).elements<float>()[0];
      });
    }
  }
  EXPECT_THAT(totals, ElementsAre(0, 2000, 4000, 6000));
}

TEST(Operations, WrongNamesAreRefused) {
  EXPECT_THAT([] { map("x", {{"x", 1}, {"x", 2}}); },
              ThrowsMessage<LaunchError>(HasSubstr("'x' is given twice")));
  EXPECT_THAT([] { Expression::call("cos exp", {1}); },
              ThrowsMessage<LaunchError>(HasSubstr("no function 'cos exp'")));
}

}  // namespace
}  // namespace crosswarp

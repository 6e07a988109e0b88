// Linked into each test program that runs on every device, which CROSSWARP_DEVICE chooses.
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "crosswarp/array.hpp"
#include "crosswarp/error.hpp"

namespace crosswarp::test {
namespace {

constexpr int skipped = 77;

struct CpuOnly {
  std::string_view start;  ///< Of the test's name: "Suite." or "Suite.Test".
  std::string_view reason;
};

constexpr std::string_view no_guards =
    "a card has guards only with `check`, which CardGuards tests";
constexpr std::string_view about_the_cpu = "it is about the CPU's own code, workers or limits";

constexpr CpuOnly cpu_only[] = {
    {"Arguments.EachWorkerHasItsOwnGroupMemory", about_the_cpu},
    {"Cache.", about_the_cpu},
    {"CodeShape.", about_the_cpu},
    {"Environment.", about_the_cpu},
    {"Guards.", no_guards},
    {"Launch.TheAutomaticGroupFollowsTheKernelAndTheShape", about_the_cpu},
    {"NestedGuards.", no_guards},
    {"Threads.ACallerWithASmallStack", "the driver decides how much stack it needs"},
    {"Threads.AChildLaunchesAfterAForkAmidOtherLaunches", "a forked child cannot use a card"},
    {"Threads.PollMayLaunchAndCancel", "a card's kernel cannot be stopped"},
    {"Threads.WorkersWakeAfterTheyHaveSlept", about_the_cpu},
};

class Conformance final : public testing::EmptyTestEventListener {
 public:
  void OnTestProgramStart(const testing::UnitTest& /*tests*/) override {
    // The tests name their files from there, so that they can be moved to another machine.
    const char* sources = std::getenv("CROSSWARP_SOURCE_DIR");
    if (chdir(sources ? sources : BUILT_FROM) != 0) std::perror("cannot enter the source folder");
    const char* device = std::getenv("CROSSWARP_DEVICE");
    if (!device) return;
    try {
      is_cpu_ = Array::empty({1}, Dtype::uint8, device).device() == "cpu";
    } catch (const LaunchError& absent) {
      std::printf("Skipped: %s\n", absent.what());
      std::exit(skipped);
    }
  }

  void OnTestStart(const testing::TestInfo& test) override {
    const std::string name = std::string(test.test_suite_name()) + "." + test.name();
    for (const CpuOnly& entry : cpu_only) {
      if (!is_cpu_ && name.starts_with(entry.start)) GTEST_SKIP() << entry.reason;
    }
    // As on Apple silicon.
    constexpr bool lacks_long_double = sizeof(long double) == sizeof(double);
    if (lacks_long_double &&
        (name.starts_with("CudaMaths.") || name.starts_with("CudaRounding."))) {
      GTEST_SKIP() << "its references need a long double that is wider than double";
    }
  }

 private:
  bool is_cpu_ = true;
};

[[maybe_unused]] const bool is_registered = [] {
  testing::UnitTest::GetInstance()->listeners().Append(new Conformance);
  return true;
}();

}  // namespace
}  // namespace crosswarp::test

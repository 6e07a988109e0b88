#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <thread>

#include "support/arrays.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

using testing::Each;

constexpr std::uint32_t multiplier = 1664525;

/// Each thread takes `steps` steps of a congruential generator.
Kernel stepper(std::uint32_t increment) {
  return metal_function(R"(
    kernel void step(device uint* y, constant uint& steps, uint i [[thread_position_in_grid]]) {
      uint x = y[i];
      for (uint k = 0; k < steps; ++k) x = (x ^ x >> 7) * 1664525 + INCREMENT;
      y[i] = x;
    })",
                        {.defines = {{"INCREMENT", std::to_string(increment)}}});
}

bool steps_correctly(std::uint32_t increment, std::uint32_t threads, std::uint32_t steps) {
  const Array y = iota<std::uint32_t>({threads});
  stepper(increment)({y, steps}, {.total_threads = threads});
  std::uint32_t start = 0;
  for (const std::uint32_t result : y.elements<std::uint32_t>()) {
    std::uint32_t x = start++;
    for (std::uint32_t k = 0; k < steps; ++k) x = (x ^ x >> 7) * multiplier + increment;
    if (x != result) return false;
  }
  return true;
}

TEST(Threads, ManyCompileAndLaunchAtOnce) {
  std::atomic<int> correct = 0;
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (std::uint32_t t = 0; t < 8; ++t) {
    threads.emplace_back([&, t] {
      for (std::uint32_t i = 0; i < 100; ++i) {
        correct += steps_correctly(1 + t % 2, 1 + i * 331, i % 3 == 0 ? 20 : 1);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(correct, 800);
}

TEST(Threads, WorkersWakeAfterTheyHaveSlept) {
  for (int pause = 0; pause < 400; pause += 4) {
    ASSERT_TRUE(steps_correctly(1, 8192, 30));
    std::this_thread::sleep_for(std::chrono::microseconds(pause));
  }
}

TEST(Threads, AChildLaunchesAfterAForkAmidOtherLaunches) {
  ASSERT_TRUE(steps_correctly(1, 1 << 16, 10));
  std::atomic<bool> done = false;
  std::thread busy([&] {
    while (!done) EXPECT_TRUE(steps_correctly(1, 1 << 16, 10));
  });
  for (std::uint32_t i = 0; i < 20; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(120);
      _exit(steps_correctly(i == 0 ? 77 : 1, 1 << 16, 10) ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  done = true;
  busy.join();
}

TEST(Threads, TheCallersFloatEnvironmentChangesNothing) {
  const Kernel add = metal_function(R"(
    kernel void add(device float* y, constant float& x, uint i [[thread_position_in_grid]]) {
      y[i] += x;
    })");
  const Array y = Array::full({1 << 20}, 1, Dtype::float32);
  std::feclearexcept(FE_ALL_EXCEPT);
  std::fesetround(FE_UPWARD);
  add({y, 0x1p-40}, {.total_threads = y.size()});
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(mode, FE_UPWARD);
  EXPECT_THAT(y.elements<float>(), Each(1));
}

TEST(Threads, PollMayLaunchAndCancel) {
  const Kernel endless = metal_function(R"(
    kernel void endless(device uint* y, uint3 i [[thread_position_in_grid]]) {
      if (i.x == 0) y[0] = i.y;
    })");
  ASSERT_TRUE(steps_correctly(1, 8192, 30));
  int polls = 0;
  const auto poll = [&] {
    EXPECT_TRUE(steps_correctly(1, 8192, 30));
    if (++polls == 3) throw std::range_error("cancelled");
  };
  const LaunchOptions options{.total_threads = Size3(1 << 30, 1 << 30), .poll = poll};
  EXPECT_THROW(endless({iota<std::uint32_t>({1})}, options), std::range_error);
  EXPECT_TRUE(steps_correctly(1, 1 << 16, 10));
}

TEST(Threads, ACallerWithASmallStackRunsLargePrivateArrays) {
  static const Kernel big = metal_function(R"(
    kernel void big(device int* y, uint i [[thread_position_in_grid]]) {
      int table[8192];
      for (int k = 0; k < 8192; ++k) table[k] = k * 3 + i;
      y[i] = table[y[i]];
    })");
  Array y = iota<int>({64});
  big({y}, {.total_threads = 64});

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::max<std::size_t>(PTHREAD_STACK_MIN, 32 << 10));
  pthread_t thread;
  const auto run = [](void* array) -> void* {
    big({*static_cast<Array*>(array)}, {.total_threads = 64});
    return nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &y), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  for (int i = 0; i < 64; ++i) EXPECT_EQ(y.elements<int>()[i], 13 * i);
}

}  // namespace
}  // namespace crosswarp::test

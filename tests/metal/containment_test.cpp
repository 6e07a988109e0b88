#include <llvm/Support/ErrorHandling.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <future>
#include <thread>

#include "compiler/containment/contain.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

auto contained(const std::function<void()>& work) {
  return [=] { contain("k.metal", work); };
}

TEST(Containment, EveryFailureBecomesACompileError) {
  EXPECT_THAT(contained([] { throw CompileError("as it was"); }),
              throws<CompileError>("as it was"));
  EXPECT_THAT(contained([] { throw std::out_of_range("index"); }),
              throws<CompileError>("k.metal: error: internal compiler error: index"));
  EXPECT_THAT(contained([] { llvm::report_fatal_error("cannot select"); }),
              throws<CompileError>("internal compiler error: cannot select"));
  EXPECT_THAT(contained([] { throw std::bad_alloc(); }), throws<CompileError>("out of memory"));
  EXPECT_THAT(contained([] { llvm::report_bad_alloc_error(""); }),
              throws<CompileError>("out of memory"));
  EXPECT_THAT(contained([] { std::abort(); }), throws<CompileError>("the compiler crashed"));
  EXPECT_THAT(contained([] { __builtin_trap(); }), throws<CompileError>("the compiler crashed"));
  EXPECT_THAT(contained([] { *reinterpret_cast<volatile int*>(std::uintptr_t{8}) = 1; }),
              throws<CompileError>("the compiler crashed"));
}

TEST(Containment, EndlessWorkIsStopped) {
  const std::atomic<bool> never = false;
  const auto spin = [&] {
    while (!never) continue;
  };
  EXPECT_THAT([&] { contain("k.metal", spin, std::chrono::milliseconds(50)); },
              throws<CompileError>("more than the limit of 0.05 s"));
}

TEST(Containment, TheHostsHandlersKeepWorking) {
  static std::atomic<int> calls = 0;
  void (*const handler)(int) = [](int) { ++calls; };
  const auto original = std::signal(SIGSEGV, handler);
  contain("k.metal", [] { std::thread([] { std::raise(SIGSEGV); }).join(); });
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(std::signal(SIGSEGV, original), handler);
}

// The text is new each time, so that the cache cannot answer.
bool compiles_afresh(int number) {
  const std::string name = "k" + std::to_string(getpid()) + "_" + std::to_string(number);
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  return metal_function("kernel void " + name + "(device float4* x) { *x = exp(x->wzyx); } // " +
                        std::to_string(now))
             .name() == name;
}

TEST(Containment, ThreadsAndForkedChildrenCompileAtOnce) {
  ASSERT_TRUE(compiles_afresh(0));
  std::vector<std::future<bool>> threads;
  for (int number = 1; number <= 8; ++number) {
    threads.push_back(std::async(std::launch::async, compiles_afresh, number));
  }
  const pid_t child = fork();
  if (child == 0) _exit(compiles_afresh(9) ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  for (auto& thread : threads) EXPECT_TRUE(thread.get());
}

}  // namespace
}  // namespace crosswarp::test

// How the runtime uses Metal, as only the stand-in can show.
#include <sys/wait.h>
#include <unistd.h>

#include "apple/stand_in/control.hpp"
#include "apple/support.hpp"

namespace crosswarp::test {
namespace {

using stand_in::control;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* no_copy = "newBufferWithBytesNoCopy:length:options:deallocator:";

class HostCalls : public testing::Test {
 protected:
  void TearDown() override {
    control() = {.alive = control().alive};
    synchronize();
  }

  const Kernel add = add_kernel();
  const LaunchOptions on_metal{.total_threads = 4, .device = "metal"};
};

TEST_F(HostCalls, DescribeTheGpuAndRankItAboveTheCpu) {
  const DeviceInfo gpu = devices().front();
  EXPECT_EQ(gpu.name, "metal");
  EXPECT_EQ(gpu.model, "Stand-in for an Apple GPU");
  EXPECT_EQ(gpu.compute_units, 10U);
  EXPECT_EQ(gpu.max_shared_bytes, 32768U);
  EXPECT_EQ(gpu.memory_bytes, 8ULL << 30);
}

TEST_F(HostCalls, LeaveNoObjectBehind) {
  const Kernel prints = metal_function(R"(kernel void k(device int* x) { printf("%d", x[0]); })");
  const auto work = [&] {
    const Array large = iota<int>({100'000});
    add({large, iota<int>({4}), 0}, on_metal);
    add({large.to("metal"), large.to("metal"), 0}, on_metal);
    printed_by(prints, {large}, on_metal);
    control().next_error = 1;
    EXPECT_THROW(add({large, large, 0}, on_metal), KernelFault);
    EXPECT_THROW(metal_function("kernel void k() { goto end; end:; }").info("metal"), CompileError);
    metal_kernel({.name = "k", .output_names = {"out"}, .source = "*out = 1;"})(
        {.output_shapes = {{1}}, .output_dtypes = {Dtype::int32}, .device = "metal"});
    synchronize();
    return control().alive;
  };
  work();
  auto alive = work();
  EXPECT_EQ(work(), alive);
  for (const char* name : {"NSString", "NSError", "NSArray", "NSNumber", "io_service_t",
                           "MTLCompileOptions", "MTLFunctionConstantValues", "MTLFunction",
                           "MTLCommandBuffer", "MTLComputeCommandEncoder"}) {
    EXPECT_EQ(alive.at(name), 0) << name;
  }
}

TEST_F(HostCalls, UseLargeAlignedHostArraysWhereTheyLie) {
  const Array large = iota<int>({100'000});
  add({large, large, 1}, on_metal);
  EXPECT_EQ(control().sent[no_copy], 1);
  EXPECT_EQ(control().sent["newBufferWithLength:options:"], 0);
  EXPECT_EQ(control().sent["setBytes:length:atIndex:"], 1);
  add({iota<int>({4}), strided(large, {90'000}, {1}, 1), 1}, on_metal);
  EXPECT_EQ(control().sent[no_copy], 1);
  control().refused_buffers = 1;
  add({large, large, 0}, on_metal);
  EXPECT_THAT(fetched(strided(large, {6}, {1})), ElementsAre(2, 8, 14, 20, 8, 5));
}

TEST_F(HostCalls, WaitOnlyForWhatTheHostNeeds) {
  control().polls_to_finish = 1000;
  const Array x = iota<int>({4}).to("metal");
  const Array other = iota<int>({4}).to("metal");
  for (int i = 0; i < 10; ++i) add({array_of({0, 0, 0, 0}), x, 1}, on_metal);
  EXPECT_THAT(fetched(other), ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(control().sent["waitUntilCompleted"], 0);
  EXPECT_THAT(fetched(x), ElementsAre(10, 11, 12, 13));
}

TEST_F(HostCalls, BindEachParameterAtItsIndex) {
  // By the specification, a parameter with no index takes the first that is free.
  const Kernel kernel = metal_function(R"(
    kernel void k(constant int& a, constant int& b [[buffer(2)]], constant int& c,
                  device int* out [[buffer(0)]]) { *out = 100 * a + 10 * b + c; })");
  const Array out = array_of({0});
  kernel({1, 2, 3, out}, {.total_threads = 1, .device = "metal"});
  EXPECT_THAT(fetched(out), ElementsAre(123));
  EXPECT_THAT(control().last_indices, ElementsAre(1, 2, 3, 0));
}

TEST_F(HostCalls, FollowThePipelinesLimits) {
  control().max_group_size = 448;
  const Kernel kernel = metal_function("kernel void heavy(device int* x) { x[0] = 448; }");
  const KernelInfo info = kernel.info("metal");
  EXPECT_EQ(info.max_group_size, 448U);
  EXPECT_EQ(kernel.occupancy(64, 0, "metal").resident_groups, 7U * 10);
  EXPECT_EQ(kernel.occupancy(64, 10'000, "metal").groups_per_unit, 3U);
  EXPECT_THAT([&] { kernel({array_of({0})}, {.groups = 1, .group_size = 512, .device = "metal"}); },
              throws<LaunchError>("at most 448 threads"));
}

TEST_F(HostCalls, AskForTheMathsMode) {
  for (const auto& [mode, number] :
       {std::pair(MathMode::safe, 0), {MathMode::relaxed, 1}, {MathMode::fast, 2}}) {
    metal_function("kernel void mode() {}", {.math_mode = mode}).info("metal");
    EXPECT_EQ(control().last_math_mode, number);
    EXPECT_EQ(control().last_language_version, 0x30002U);
    EXPECT_THAT(control().last_source, HasSubstr("kernel void mode() {}"));
  }
}

TEST_F(HostCalls, PassOnAFaultOnceAndStayUsable) {
  const Array host = iota<int>({4});
  control().next_error = 2;
  EXPECT_THAT([&] { add({host, host, 1}, on_metal); },
              throws<KernelFault>("'add' failed on metal", "error 2", "split the launch"));
  control().next_error = 8;
  EXPECT_THAT([&] { add({host, host, 1}, on_metal); }, throws<Error>("out of memory"));
  EXPECT_THAT(fetched(host), ElementsAre(0, 1, 2, 3));

  const Array x = host.to("metal");
  control().next_error = 3;
  add({x, x, 1}, on_metal);
  EXPECT_THAT([] { synchronize(); }, throws<KernelFault>("'add' failed on metal", "on the CPU"));
  add({x, x, 1}, on_metal);
  EXPECT_THAT(fetched(x), ElementsAre(1, 3, 5, 7));
}

TEST_F(HostCalls, GiveBackSpareBuffersBeforeRunningOut) {
  Array::empty({12345}, Dtype::uint8, "metal");
  const std::int64_t buffers = control().alive["MTLBuffer"];
  control().refused_buffers = 1;
  EXPECT_THAT(fetched(Array::full({7'000'000}, 1, Dtype::uint8, "metal")), Each(1));
  EXPECT_LE(control().alive["MTLBuffer"], buffers);
  control().refused_buffers = 2;
  EXPECT_THAT([] { Array::empty({9'000'000}, Dtype::uint8, "metal"); },
              throws<Error>("out of memory"));
}

TEST_F(HostCalls, LetPollEndAWaitButNotLeaveTheGpuInTheHostsMemory) {
  control().polls_to_finish = INT64_MAX;
  LaunchOptions options = on_metal;
  options.poll = [] { throw std::range_error("stop"); };
  const Array small = iota<int>({4});
  EXPECT_THROW(add({small, small, 1}, options), std::range_error);
  EXPECT_EQ(control().sent["waitUntilCompleted"], 0);
  const Array large = iota<int>({100'000});
  EXPECT_THROW(add({large, large, 1}, options), std::range_error);
  EXPECT_THAT(fetched(strided(large, {4}, {1})), ElementsAre(1, 3, 5, 7));
  EXPECT_THAT(fetched(small), ElementsAre(0, 1, 2, 3));
}

TEST_F(HostCalls, AreRefusedInAForkedChild) {
  const Array x = iota<int>({4}).to("metal");
  const pid_t child = fork();
  if (child == 0) {
    const bool is_refused =
        testing::Value([&] { add({x, x, 0}, on_metal); }, throws<LaunchError>("forked"));
    _exit(is_refused && devices().size() == 1 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace crosswarp::test

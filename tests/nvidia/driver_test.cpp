// How the runtime uses NVIDIA's driver, as the stand-in sees it.
#include <sys/wait.h>
#include <unistd.h>

#include "nvidia/stand_in/control.hpp"
#include "nvidia/support.hpp"
#include "runtime/cuda/driver_api.hpp"

namespace crosswarp::cuda {
extern "C" {
Result cuCtxGetCurrent(Context*);
Result cuCtxPushCurrent_v2(Context);
Result cuCtxPopCurrent_v2(Context*);
Result cuDeviceGet(int*, int);
Result cuDevicePrimaryCtxRetain(Context*, int);
}
}  // namespace crosswarp::cuda

namespace crosswarp::test {
namespace {

using testing::ElementsAre;

/// Runs `body` in a process that has not started the driver, with the variable set.
void in_new_process(const char* variable, const char* value, const std::function<void()>& body) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    setenv(variable, value, 1);
    body();
    const testing::TestResult& result =
        *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
    std::exit(result.Failed() ? 1 : 0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "") << variable << "=" << value;
}

std::vector<int> sums_on(const char* device) {
  const Array sum = array_of({1, 2, 3}).to(device);
  metal("add")({array_of({10, 20, 30}), sum, 100}, {.total_threads = 3});
  return fetched(sum);
}

const std::vector<int> sums = {111, 122, 133};

TEST(Driver, IsLeftAloneUntilACardIsWanted) {
  in_new_process("CROSSWARP_DEVICE", "", [] {
    EXPECT_EQ(sums_on("cpu"), sums);
    synchronize();
    EXPECT_EQ(stand_in_calls("cuInit"), 0);
    std::vector<std::string> names;
    for (const DeviceInfo& device : devices()) names.push_back(device.name);
    EXPECT_THAT(names, ElementsAre("cuda:0", "cuda:1", "cpu"));
    EXPECT_EQ(stand_in_calls("cuDevicePrimaryCtxRetain"), 0);
  });
}

TEST(Driver, ThatCannotBeUsedIsExplainedAndTheCpuStillWorks) {
  const std::array<const char*, 3> cases[] = {
      {"STAND_IN_VERSION", "11040", "too old: it supports CUDA 11.4"},
      {"STAND_IN_CARDS", "", "finds no card"},
      {"STAND_IN_CARDS", "70", "it is sm_70, and sm_75 or later is needed"},
      {"STAND_IN_INIT", "34", "the toolkit's stub"},
      {"STAND_IN_INIT", "803", "differ in version"},
      {"STAND_IN_INIT", "999", "did not start: error 999"}};
  for (const auto& setting : cases) {
    in_new_process(setting[0], setting[1], [&] {
      EXPECT_THAT([] { sums_on("cuda"); }, throws<LaunchError>("no device 'cuda'", setting[2]));
      EXPECT_EQ(devices().size(), 1U);
      EXPECT_EQ(sums_on("cpu"), sums);
    });
  }
}

TEST(Driver, CardsKeepTheirNumbersWhenOneIsTooOld) {
  in_new_process("STAND_IN_CARDS", "61,75", [] {
    EXPECT_EQ(array_of({1}).to("cuda").device(), "cuda:1");
    EXPECT_EQ(sums_on("cuda"), sums);
    EXPECT_THAT([] { sums_on("cuda:0"); }, throws<LaunchError>("sm_61", "cuda:1, cpu"));
  });
}

TEST(Driver, WithoutPoolsMemoryIsFreedOnlyOnceItsWorkIsDone) {
  in_new_process("STAND_IN_NO_POOLS", "1", [] {
    EXPECT_EQ(sums_on("cuda"), sums);
    EXPECT_EQ(stand_in_live_allocations(), 0);
  });
}

TEST(Driver, AForkedChildIsToldWhyItHasNoCard) {
  std::optional<Array> inherited = array_of({1}).to("cuda");
  const pid_t child = fork();
  if (child == 0) {
    EXPECT_THAT([&] { inherited->copy(); }, throws<LaunchError>("forked", "spawn"));
    inherited.reset();
    EXPECT_EQ(devices().size(), 1U);
    EXPECT_EQ(sums_on("cpu"), sums);
    _exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Driver, TheCallersContextStaysCurrent) {
  const auto current = [] {
    cuda::Context context = nullptr;
    cuda::cuCtxGetCurrent(&context);
    return context;
  };
  EXPECT_EQ(sums_on("cuda:0"), sums);
  EXPECT_EQ(current(), nullptr);
  int card = 0;
  cuda::Context own = nullptr;
  cuda::cuDeviceGet(&card, 1);
  cuda::cuDevicePrimaryCtxRetain(&own, card);
  cuda::cuCtxPushCurrent_v2(own);
  for (const char* device : {"cuda:0", "cuda:1"}) {
    EXPECT_EQ(sums_on(device), sums);
    EXPECT_THAT([&] { Array::empty({1LL << 50}, Dtype::uint8, device); }, throws<Error>("memory"));
    EXPECT_EQ(current(), own);
  }
  cuda::cuCtxPopCurrent_v2(&own);
  EXPECT_EQ(current(), nullptr);
}

TEST(Driver, ArraysOnDifferentDevicesAreRefusedByName) {
  const Array host = iota<int>({32});
  const Array first = host.to("cuda:0");
  const Array second = first.to("cuda:1");
  const auto adding = [](const Array& a, const Array& sum, const char* device) {
    return [=] { metal("add")({a, sum, 0}, {.total_threads = 32, .device = device}); };
  };
  EXPECT_THAT(adding(first, second, ""),
              throws<LaunchError>("runs on cuda:0", "'sum' is on cuda:1"));
  EXPECT_THAT(adding(host, second, ""), throws<LaunchError>("'a' is on cpu", "name the device"));
  EXPECT_THAT(adding(first, first, "cuda:1"), throws<LaunchError>("'a' is on cuda:0"));
  EXPECT_THAT(adding(first, first, "cpu"), throws<LaunchError>("to(\"cpu\")"));
  EXPECT_THAT(adding(host, host, "cuda:2"), throws<LaunchError>("cuda:0, cuda:1, cpu"));
  EXPECT_THAT([&] { Array::view(first.data(), {1}, Dtype::int32, {.device = "cuda:1"}); },
              throws<LaunchError>("not all in the memory of cuda:1"));
  adding(host, second, "cuda")();
  EXPECT_EQ(fetched(second)[31], 62);
}

TEST(Driver, ALaunchOnDeviceArraysWaitsForNothing) {
  const Array sum = Array::zeros({3}, Dtype::int32, "cuda");
  metal("add")({array_of({1, 2, 3}), sum, 0}, {.total_threads = 3});
  const std::int64_t waits = stand_in_calls("cuStreamSynchronize");
  const std::int64_t loads = stand_in_calls("cuModuleLoadDataEx");
  metal("add")({array_of({1, 2, 3}), sum, 0}, {.total_threads = 3});
  EXPECT_EQ(stand_in_calls("cuStreamSynchronize"), waits);
  EXPECT_EQ(stand_in_calls("cuModuleLoadDataEx"), loads);
  EXPECT_GT(stand_in_pending_work(), 0);
  synchronize();
  EXPECT_EQ(stand_in_pending_work(), 0);
}

TEST(Driver, ANewOutputOnTheHostIsCopiedOneWayOnly) {
  const BodyKernel body = metal_kernel({.name = "ramp",
                                        .output_names = {"y"},
                                        .source = "uint i = thread_position_in_grid.x; y[i] = i;"});
  const std::int64_t uploads = stand_in_calls("cuMemcpyHtoDAsync");
  const Array y = body({.grid = 100,
                        .threadgroup = 32,
                        .output_shapes = {{100}},
                        .output_dtypes = {Dtype::int32},
                        .device = "cuda"})[0];
  EXPECT_EQ(stand_in_calls("cuMemcpyHtoDAsync"), uploads);
  EXPECT_EQ(fetched(y), fetched(iota<int>({100})));
}

TEST(Driver, AFaultIsReportedAtTheNextWaitAndSparesOtherDevices) {
  in_new_process("CROSSWARP_DEVICE", "", [] {
    const Array x = Array::zeros({4}, Dtype::int32, "cuda:0");
    metal("write_at")({x, 1000}, {.total_threads = 1});
    const auto fault = throws<KernelFault>("kernel 'write_at' failed on cuda:0", "ILLEGAL_ADDRESS");
    EXPECT_THAT([] { synchronize("cuda:0"); }, fault);
    EXPECT_THAT([&] { x.to("cpu"); }, fault);
    EXPECT_EQ(sums_on("cuda:1"), sums);
  });
}

TEST(Driver, AMisalignedAccessIsNotBlamedOnItsRange) {
  in_new_process("CROSSWARP_DEVICE", "", [] {
    const Array x = Array::zeros({8}, Dtype::int32, "cuda:0");
    metal("write_four_at")({x, 1}, {.total_threads = 1});
    EXPECT_THAT([] { synchronize("cuda:0"); }, throws<KernelFault>("'write_four_at'", "casts"));
  });
}

TEST(Driver, MemoryThatIsFreedOrIdleIsGivenBackWhenItRunsOut) {
  const auto mebibytes = [](std::int64_t count) {
    return Array::empty({count << 20}, Dtype::uint8, "cuda:1");  // It has 64.
  };
  mebibytes(40);
  const Array large = mebibytes(50);
  EXPECT_THAT([&] { mebibytes(20); }, throws<Error>("out of memory", "14680064 free of 67108864"));
}

TEST(Driver, EachFailureIsAnErrorThatLeaksNothing) {
  in_new_process("CROSSWARP_DEVICE", "", [] {
    for (const char* function :
         {"cuDevicePrimaryCtxRetain", "cuStreamCreate", "cuEventCreate", "cuMemAllocFromPoolAsync",
          "cuMemHostAlloc", "cuMemcpyHtoDAsync", "cuModuleLoadDataEx", "cuModuleGetFunction",
          "cuFuncSetAttribute", "cuLaunchKernel", "cuCtxPushCurrent", "cuMemcpyDtoHAsync"}) {
      stand_in_fail(function, 801, 1);
      EXPECT_THAT([] { sums_on("cuda"); }, throws<Error>("cuda:0", "error 801")) << function;
      EXPECT_EQ(stand_in_live_allocations(), 0) << function;
    }
    const std::int64_t modules = stand_in_live_modules();
    EXPECT_EQ(sums_on("cuda"), sums);
    EXPECT_EQ(modules, stand_in_calls("cuFuncSetAttribute") - 1);
  });
}

TEST(Driver, ALongWaitCallsPollAndMayBeLeft) {
  const Array sum = array_of({1, 2, 3});
  stand_in_fail("cuStreamQuery", cuda::error_not_ready, INT32_MAX);
  const LaunchOptions options{
      .total_threads = 3, .device = "cuda", .poll = [] { throw std::out_of_range("stop"); }};
  EXPECT_THROW(metal("add")({sum, sum, 0}, options), std::out_of_range);
  stand_in_fail("cuStreamQuery", cuda::success, 0);
  synchronize();
  EXPECT_THAT(fetched(sum), ElementsAre(1, 2, 3));
}

TEST(Driver, ChildrenOfOneKindShareAGridAndOneReadBack) {
  const Array digits = Array::zeros({50, 64}, Dtype::int32, "cuda");
  const std::int64_t launches = stand_in_calls("cuLaunchKernel");
  const std::int64_t reads = stand_in_calls("cuMemcpyDtoHAsync");
  cuda_c("spell")({digits, 64}, {.groups = 50, .group_size = 1});
  EXPECT_EQ(stand_in_calls("cuLaunchKernel") - launches, 1 + 3);
  EXPECT_LE(stand_in_calls("cuMemcpyDtoHAsync") - reads, 2);
}

TEST(Driver, AFullOutboxStatesItsLimitAndKeepsWhatFitted) {
  std::string printed;
  const LaunchOptions options{
      .groups = 1, .group_size = 1, .device = "cuda:1", .print = [&](std::string_view text) {
        printed += text;
      }};
  EXPECT_THAT([&] { cuda_c("chatter")({50'000}, options); },
              throws<KernelFault>("'chatter'", "limit of 1 MiB"));
  EXPECT_THAT(printed, testing::StartsWith("0\n1\n2\n"));
  EXPECT_THAT(printed, testing::HasSubstr("\n20000\n"));
}

}  // namespace
}  // namespace crosswarp::test

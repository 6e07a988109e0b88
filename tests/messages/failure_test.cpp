#include "messages/support.hpp"

namespace crosswarp::test {
namespace {

using testing::ElementsAre;

const LaunchOptions one_thread{.groups = 1, .group_size = 1};

TEST(Assertion, IsAFaultWithItsLineAndThreadAndKeepsWhatWasPrinted) {
  const Kernel kernel = cuda_parent(R"(__global__ void parent(int* y, int n) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i == 99) printf("seen\n");
      assert(i < n && "100% sure");
      y[i] = 1;
    })");
  const Array y = Array::zeros({128}, Dtype::int32);
  std::string text;
  const LaunchOptions options{
      .groups = 2, .group_size = 64, .print = [&](std::string_view part) { text += part; }};
  EXPECT_THAT([&] { kernel({y, 97}, options); },
              throws<KernelFault>("<source>:4:", "kernel 'parent'", "`i < n && \"100% sure\"`",
                                  "thread (97, 0, 0)", "30 more"));
  EXPECT_EQ(text, "seen\n");
  kernel({y, 128}, options);
  EXPECT_EQ(values_of<int>(y), std::vector(128, 1));
}

TEST(Assertion, IsLeftOutUnderNdebug) {
  const Kernel kernel = cuda_parent(R"(#define NDEBUG
    #include <cassert>
    __device__ int one() { assert(no_such_name); return 1; }
    #undef NDEBUG
    #define NDEBUG true
    __global__ void parent(int* y) { assert(no_such_name); *y = one(); })");
  const Array y = Array::zeros({1}, Dtype::int32);
  kernel({y}, one_thread);
  EXPECT_THAT(values_of<int>(y), ElementsAre(1));
}

TEST(NestedFailure, AChildsFaultGoesToTheHost) {
  const Kernel parent = cuda_parent(R"(__global__ void child(int k) { if (k == 2) __trap(); }
    __global__ void parent() { child<<<1, 1>>>(threadIdx.x); })");
  EXPECT_THAT(
      [&] { parent({}, {.groups = 1, .group_size = 4}); },
      throws<KernelFault>("<source>:1:", "kernel 'child' called __trap()", "launch depth 1"));
}

TEST(NestedFailure, WhatFollowsAFailedChildInItsStreamNeverRuns) {
  const Kernel parent = cuda_parent(R"(
    __global__ void child(int k) { assert(k != 1); printf("%d\n", k); }
    __global__ void parent() { for (int k = 0; k < 3; ++k) child << <1, 1 >> > (k); })");
  std::string text;
  LaunchOptions options = one_thread;
  options.print = [&](std::string_view part) { text += part; };
  EXPECT_THAT([&] { parent({}, options); }, throws<KernelFault>("`k != 1`"));
  EXPECT_EQ(text, "0\n");
}

TEST(NestedFailure, ABadSizeIsTheThreadsLastErrorOrElseTheHosts) {
  const Kernel parent =
      cuda_parent(R"(__global__ void __launch_bounds__(128) child(int* y) { *y = 1; }
    __global__ void parent(int* y, int blocks, int size, int bytes, bool reads) {
      child<<<blocks, size, bytes>>>(y);
      if (!reads) return;
      y[1] = cudaPeekAtLastError();
      y[2] = cudaGetLastError();
      y[3] = cudaGetLastError();
    })");
  struct Case {
    int blocks, size, bytes, error;
    const char* rule;
  };
  for (const Case& each : {Case{0, 32, 0, 9, "at least 1"}, Case{1, 0, 0, 9, "at least 1"},
                           Case{1, 129, 0, 9, "at most 128 threads"},
                           Case{-1, 32, 0, 9, "on one axis"}, Case{-1, 1, 0, 9, "on one axis"},
                           Case{1, 32, 1 << 24, 1, "16777216 bytes of shared memory"}}) {
    const Array y = Array::zeros({4}, Dtype::int32);
    parent({y, each.blocks, each.size, each.bytes, true}, one_thread);
    EXPECT_THAT(values_of<int>(y), ElementsAre(0, each.error, each.error, 0));
    EXPECT_THAT([&] { parent({y, each.blocks, each.size, each.bytes, false}, one_thread); },
                throws<KernelFault>("<source>:3:", "could not launch 'child'", each.rule));
  }
  const Array y = Array::zeros({4}, Dtype::int32);
  parent({y, 1, 128, 0, true}, one_thread);
  EXPECT_THAT(values_of<int>(y), ElementsAre(1, 0, 0, 0));
}

TEST(NestedFailure, MemoryThatAChildCannotReachIsRefused) {
  const std::string child = "__global__ void child(int* p) { *p = 1; }\n__global__ void parent";
  for (const auto& [rest, problem] :
       {std::pair("() { __shared__ int s[4]; child<<<1, 1>>>(s + 1); }", "shared"),
        std::pair("() { extern __shared__ int s[]; child<<<1, 1>>>(s); }", "shared"),
        std::pair("(int* y) { int v = 0; child<<<1, 1>>>(*y ? &v : y); }", "local memory"),
        std::pair("() { child<<<1, 1>>>(0); cudaDeviceSynchronize(); }", "cudaStreamTailLaunch")}) {
    const std::string source = child + rest;
    EXPECT_THAT([&] { cuda_parent(source); }, throws<CompileError>("<source>:2:", problem));
  }

  const Kernel hidden = cuda_parent(child + R"((int* volatile* place) {
      __shared__ int s;
      *place = &s;
      child<<<1, 1>>>(*place);
    })");
  EXPECT_THAT([&] { hidden({Array::zeros({1}, Dtype::uint64)}, one_thread); },
              throws<KernelFault>("<source>:5:", "child's 'p'", "shared or local"));
  const Kernel constant = cuda_parent(child + "(const int* x) { child<<<1, 1>>>((int*)x); }");
  EXPECT_THAT([&] { constant({Array::zeros({1}, Dtype::int32)}, one_thread); },
              throws<KernelFault>("'x', which is const"));
}

TEST(NestedLimits, EndlessRecursionAndFloodsStop) {
  const Module module = compile(R"(
    __global__ void deep() { deep<<<1, 1>>>(); }
    __global__ void tail() { tail<<<1, 1, 0, cudaStreamTailLaunch>>>(); }
    __global__ void wide() { wide<<<2, 8, 0, cudaStreamFireAndForget>>>(); }
    __global__ void nothing() {}
    __global__ void flood() { for (;;) nothing<<<1, 1>>>(); })",
                                {.language = Language::cuda});
  for (const char* name : {"deep", "tail", "wide", "flood"}) {
    EXPECT_THAT([&] { module[name]({}, one_thread); },
                throws<KernelFault>(std::string("kernel '") + name, "limit of"));
  }
}

TEST(NestedGuards, AChildStaysWithinItsBuffer) {
  const Kernel parent = cuda_parent(R"(__global__ void child(int* part) { part[threadIdx.x] = 1; }
    __global__ void parent(int* y, int first) { child<<<1, 4>>>(y + first); })");
  const Array memory = Array::zeros({24}, Dtype::int32);
  const Array y = strided(memory, {8}, {1}, 8);
  EXPECT_THAT([&] { parent({y, 6}, one_thread); },
              throws<KernelFault>("<source>:1:", "kernel 'child' wrote part[2]"));
  EXPECT_THAT([&] { parent({y, -3}, one_thread); }, throws<KernelFault>("wrote part[0]"));
  EXPECT_THAT([&] { parent({y, 10}, one_thread); }, throws<KernelFault>("has 0 elements"));
  std::vector<int> expected(24);
  expected[8] = expected[14] = expected[15] = 1;
  EXPECT_EQ(values_of<int>(memory), expected);
}

TEST(NestedGuards, AStoredAddressMustBeIntoAnArgument) {
  const Kernel kernel = cuda_parent(R"(__global__ void parent(int** table, int* y, const int* x) {
      y[threadIdx.x] = table[0][threadIdx.x];
    })");
  const Array y = Array::zeros({40}, Dtype::int32);
  const Array x = iota<int>({36});
  const auto table_of = [](const void* address) {
    return array_of({static_cast<std::uint64_t>(reinterpret_cast<std::uintptr_t>(address))});
  };
  kernel({table_of(x.data()), y, x}, {.groups = 1, .group_size = 36});
  EXPECT_EQ(values_of<int>(y)[35], 35);
  EXPECT_THAT([&] { kernel({table_of(nullptr), y, x}, one_thread); },
              throws<KernelFault>("<source>:2:", "none of the launch's arrays"));
}

}  // namespace
}  // namespace crosswarp::test

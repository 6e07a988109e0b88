#include <algorithm>
#include <numeric>

#include "messages/support.hpp"

namespace crosswarp::test {
namespace {

using testing::ElementsAre;

TEST(NestedLaunch, ChildrenSeeTheirParentsWritesAndTheirOwnArguments) {
  const Kernel parent = cuda_parent(R"(
    struct alignas(16) Values { char tag; double scale; short pair[2]; };
    struct View { float* data; int stride; };
    template <int Offset>
    __global__ void child(const float* in, View out, Values values, bool flag, const int* none) {
      const int i = threadIdx.y * blockDim.x + threadIdx.x + blockIdx.z * 6;
      if (flag && !none) {
        out.data[i * out.stride] = in[-1] * values.scale + values.tag + values.pair[1] + Offset + i;
      }
    }
    __global__ void parent(float* in, float* out) {
      const int t = threadIdx.x;
      in[t] = t;
      child<100><<<dim3(1, 1, 2), dim3(3, 2)>>>(in + t + 1, View{out + t, 5},
                                                Values{char(t), 0.5, {0, short(-t)}}, true, nullptr);
    })");
  const Array out = Array::zeros({12, 5}, Dtype::float32);
  parent({Array::zeros({5}, Dtype::float32), out}, {.groups = 1, .group_size = 5});
  for (int i = 0; i < 60; ++i) {
    const int thread = i / 5;
    EXPECT_EQ(values_of(out)[i], 0.5F * (i % 5) + 100 + thread) << i;
  }
}

// Each launch appends its label to a log when it runs, and has a child that appends the label + 1.
constexpr const char* logging = R"(
    __global__ void note(int* log, int label, int depth) {
      log[1 + atomicAdd(log, 1)] = label;
      if (depth > 0) note<<<1, 1, 0, cudaStreamFireAndForget>>>(log, label + 1, depth - 1);
    })";

std::vector<int> log_of(const Kernel& parent, int entries, const LaunchOptions& options) {
  const Array log = Array::zeros({entries + 1}, Dtype::int32);
  parent({log}, options);
  std::vector<int> labels = values_of<int>(log);
  EXPECT_EQ(labels.front(), entries);
  labels.erase(labels.begin());
  return labels;
}

std::vector<int> those_from(std::vector<int> labels, int first, int count) {
  std::erase_if(labels, [&](int label) { return label < first || label >= first + count; });
  return labels;
}

std::vector<int> run_from(int first, int count) {
  std::vector<int> labels(count);
  std::iota(labels.begin(), labels.end(), first);
  return labels;
}

TEST(NestedLaunch, KeepsTheOrderOfEveryKindOfStream) {
  const Kernel parent = cuda_parent(std::string(logging) + R"(
    __global__ void parent(int* log) {
      const int base = 100 * blockIdx.x;
      cudaStream_t named;
      cudaStreamCreateWithFlags(&named, cudaStreamNonBlocking);
      if (blockIdx.x == 0 && threadIdx.x == 0) {
        note<<<1, 1, 0, cudaStreamTailLaunch>>>(log, 9000, 2);
        note<<<1, 1, 0, cudaStreamTailLaunch>>>(log, 9003, 0);
      }
      // The block's own stream is shared by its threads, so the barrier orders their launches.
      if (threadIdx.x == 40) note<<<1, 1>>>(log, base, 2);
      __syncthreads();
      if (threadIdx.x == 3) {
        note<<<1, 1, 0, named>>>(log, base + 10, 3);
        note<<<1, 1>>>(log, base + 3, 0);
        note<<<1, 1, 0, named>>>(log, base + 14, 0);
        note<<<1, 1, 0, cudaStreamFireAndForget>>>(log, base + 20, 5);
        note<<<1, 1>>>(log, base + 4, 1);
      }
      cudaStreamDestroy(named);
    })");
  constexpr int blocks = 40;
  const std::vector<int> log =
      log_of(parent, 17 * blocks + 4, {.groups = blocks, .group_size = 64});
  for (int base = 0; base < 100 * blocks; base += 100) {
    EXPECT_EQ(those_from(log, base, 10), run_from(base, 6));
    EXPECT_EQ(those_from(log, base + 10, 10), run_from(base + 10, 5));
    EXPECT_EQ(those_from(log, base + 20, 10), run_from(base + 20, 6));
  }
  EXPECT_EQ(std::vector(log.end() - 4, log.end()), run_from(9000, 4));
}

TEST(NestedLaunch, ATailLaunchBelongsToItsGridsCompletion) {
  const Kernel parent = cuda_parent(std::string(logging) + R"(
    __global__ void middle(int* log) {
      note<<<1, 1, 0, cudaStreamTailLaunch>>>(log, 2, 1);
      note<<<1, 1>>>(log, 0, 1);
    }
    __global__ void parent(int* log) {
      middle<<<1, 1>>>(log);
      note<<<1, 1>>>(log, 4, 0);
    })");
  EXPECT_EQ(log_of(parent, 5, {.groups = 1, .group_size = 1}), run_from(0, 5));
}

TEST(NestedLaunch, RunsLongChainsOfSmallAndLargeChildrenInOrder) {
  const Kernel parent = cuda_parent(R"(
    __global__ void step(unsigned* x, unsigned n, unsigned k) {
      const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) x[i] = x[i] * 3 + k;
    }
    __global__ void parent(unsigned* x, unsigned n) {
      for (unsigned k = 0; k < 300; ++k) {
        const unsigned count = k % 100 == 7 ? n : k + 1;
        step<<<(count + 63) / 64, 64>>>(x + blockIdx.x * n, count, k);
      }
    })");
  constexpr unsigned n = 20'000;
  std::vector<unsigned> expected(n);
  for (unsigned k = 0; k < 300; ++k) {
    for (unsigned i = 0; i < (k % 100 == 7 ? n : k + 1); ++i) expected[i] = expected[i] * 3 + k;
  }
  expected.resize(2 * n);
  std::copy_n(expected.begin(), n, expected.begin() + n);
  const Array x = Array::zeros({2 * n}, Dtype::uint32);
  parent({x, n}, {.groups = 2, .group_size = 1});
  EXPECT_EQ(values_of<unsigned>(x), expected);
}

TEST(NestedLaunch, RecursesWithSharedMemoryAndVariables) {
  const Module module = compile(R"(
    __device__ int leaves;
    __constant__ int weight = 2;
    __global__ void leaf(const int* x, int* sum) {
      extern __shared__ int copy[];
      copy[threadIdx.x] = x[threadIdx.x];
      __syncthreads();
      atomicAdd(sum, weight * copy[blockDim.x - 1 - threadIdx.x] * (threadIdx.x + 1));
      if (threadIdx.x == 0) atomicAdd(&leaves, 1);
    }
    __global__ void parent(const int* x, int n, int* sum) {
      if (n <= 40) {
        leaf<<<1, n, n * sizeof(int)>>>(x, sum);
      } else {
        parent<<<1, 1, 0, cudaStreamFireAndForget>>>(x, n / 2, sum);
        parent<<<1, 1, 0, cudaStreamFireAndForget>>>(x + n / 2, n - n / 2, sum);
      }
    })",
                                {.language = Language::cuda});
  int expected = 0;
  int leaves = 0;
  const auto visit = [&](const auto& self, int first, int n) -> void {
    if (n > 40) {
      self(self, first, n / 2);
      return self(self, first + n / 2, n - n / 2);
    }
    ++leaves;
    for (int t = 0; t < n; ++t) expected += 2 * (first + n - 1 - t) * (t + 1);
  };
  visit(visit, 0, 1111);
  const Array sum = Array::zeros({1}, Dtype::int32);
  module["parent"]({iota<int>({1111}), 1111, sum}, {.groups = 1, .group_size = 1});
  EXPECT_THAT(values_of<int>(sum), ElementsAre(expected));
  EXPECT_THAT(values_of<int>(module.variable("leaves")), ElementsAre(leaves));
}

TEST(NestedLaunch, AChildFollowsPointersThatItsParentLeftInMemory) {
  const Kernel parent = cuda_parent(R"(
    __global__ void fill(int* row, int value) { row[threadIdx.x] += value; }
    __global__ void child(int** rows) {
      int* row = rows[blockIdx.x];
      row[threadIdx.x] += threadIdx.x;
      if (threadIdx.x == 0) fill<<<1, 4, 0, cudaStreamTailLaunch>>>(row, 10 * blockIdx.x);
    }
    __global__ void parent(int** rows, int* a, int* b) {
      rows[0] = b;
      rows[1] = a + 1;
      child<<<2, 4>>>(rows);
    })");
  const Array a = Array::zeros({5}, Dtype::int32);
  const Array b = Array::zeros({4}, Dtype::int32);
  parent({Array::zeros({2}, Dtype::uint64), a, b}, {.groups = 1, .group_size = 1});
  EXPECT_THAT(values_of<int>(a), ElementsAre(0, 10, 11, 12, 13));
  EXPECT_THAT(values_of<int>(b), ElementsAre(0, 1, 2, 3));
}

TEST(NestedLaunch, MetalKernelsLaunchThroughOurHeader) {
  const Module module = metal_module(R"(#include <crosswarp/launch.h>
    namespace cw = crosswarp;
    struct Scale { float by; int plus; };
    kernel void scale(uint i [[thread_position_in_grid]], device float* y, constant float* x,
                      constant Scale& s) {
      y[i] = x[i] * s.by + s.plus;
    }
    kernel void total(const device float* y, device float& sum, constant uint& n,
                      threadgroup float* parts, uint i [[thread_position_in_threadgroup]]) {
      parts[i] = y[i];
      threadgroup_barrier(mem_flags::mem_threadgroup);
      if (i == 0) for (uint k = 0; k < n; ++k) sum += parts[k];
    }
    kernel void parent(const device float* x, device float* y, device float* sum, constant uint& n) {
      cw::launch(total, cw::groups(1, n, 4 * n, cw::tail_stream), y, sum[0], n);
      cw::launch(scale, cw::total_threads(n), y, x, Scale{2, 1});
      cw::launch(scale, cw::total_threads(0), y, x, Scale{0, 0});
      cw::launch(scale, cw::groups(1, 2000, 0, cw::new_stream()), y, x, Scale{0, 0});
      sum[1] = cw::launch_failed() + 2 * cw::launch_failed();
    }
    kernel void count(device int* y, constant int& n) {
      y[n] = n;
      if (n > 0) cw::launch(count, cw::total_threads(1, 1, 0, cw::fire_and_forget), y, n - 1);
    })");
  const Array sum = Array::zeros({2}, Dtype::float32);
  module["parent"]({iota({300}), Array::zeros({300}, Dtype::float32), sum, 300},
                   {.total_threads = 1});
  EXPECT_THAT(values_of(sum), ElementsAre(300 * 300, 1));
  const Array counted = Array::zeros({50}, Dtype::int32);
  module["count"]({counted, 49}, {.total_threads = 1});
  EXPECT_EQ(values_of<int>(counted), run_from(0, 50));
}

TEST(NestedLaunch, ChildrenPrintAfterTheirParent) {
  const Kernel parent = cuda_parent(R"(
    __global__ void child(int from) { if (threadIdx.x < 2) printf("child %d\n", from); }
    __global__ void parent() {
      child<<<1, 32>>>(1);
      child<<<1, 32>>>(2);
      printf("parent\n");
    })");
  EXPECT_EQ(printed_by(parent, {}), "parent\nchild 1\nchild 1\nchild 2\nchild 2\n");
}

}  // namespace
}  // namespace crosswarp::test

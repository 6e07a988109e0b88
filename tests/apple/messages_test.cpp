// printf and nested launches in Apple's own Metal. These run on the stand-in, and on a Mac.
#include "apple/support.hpp"

namespace crosswarp::test {
namespace {

using testing::Each;
using testing::ElementsAre;

const LaunchOptions one_thread{.total_threads = 1, .device = "metal"};

Kernel parent_of(const std::string& source) {
  return metal_module("#include <crosswarp/launch.h>\nusing namespace crosswarp;\n#line 1\n" +
                      source)["parent"];
}

TEST(MetalPrint, TakesEveryKindOfArgumentInAnyFunction) {
  const Kernel kernel = metal_function(R"(
    struct Logger { Logger(int n) { printf("made %d%%|", n); } };
    kernel void k(const device char* name) {
      Logger logger(3);
      char local[] = {'h', 'i', 0};
      printf("%c %hu %ld %lx %.2f %g %d|", 'a', ushort(7), -5l << 32, ~0ul, 0.5f, 1.5h, true);
      printf("%s %.3s %*.*s %5s %p|", "text", name, 4, 2, name, &local[0], nullptr);
    })");
  EXPECT_EQ(printed_by(kernel, {array_of<std::int8_t>({'x', 'y', 'z', 'w'})}, one_thread),
            "made 3%|a 7 -21474836480 ffffffffffffffff 0.50 1.5 1|text xyz   xy    hi (nil)|");
}

TEST(MetalPrint, MayLaunchFromItsCallback) {
  const Kernel kernel = metal_function(R"(kernel void k(constant int& n) { printf("%d", n); })");
  std::string text;
  LaunchOptions options = one_thread;
  options.print = [&](std::string_view part) {
    text.append(part).append(printed_by(kernel, {2}, one_thread));
  };
  kernel({1}, options);
  EXPECT_EQ(text, "12");
}

TEST(MetalPrint, SaysWhenMessagesAreLost) {
  const Kernel kernel = metal_function(R"(kernel void k(const device char* text) {
    printf("%s", text);
  })");
  const Array text = Array::full({1 << 20}, 'x', Dtype::int8);
  text.elements<std::int8_t>().back() = 0;
  std::size_t bytes = 0;
  const LaunchOptions options{.total_threads = 70,
                              .device = "metal",
                              .print = [&](std::string_view part) { bytes += part.size(); }};
  EXPECT_THAT([&] { kernel({text}, options); }, throws<KernelFault>("64 MiB", "7 were lost"));
  EXPECT_EQ(bytes, 63U * ((1 << 20) - 1));
}

TEST(MetalChildren, GetEveryKindOfArgument) {
  const Kernel parent = parent_of(R"(
    struct Pair { short a; float b; };
    template <int N>
    kernel void child(uint i [[thread_position_in_grid]], device int* out [[buffer(5)]],
                      constant int* table, constant Pair& pair, device int& cell,
                      const device int* end, threadgroup int* shared, device int* none) {
      shared[i] = N;
      out[i] = shared[i] + table[i] + pair.a + pair.b + end[-1] + (none == nullptr);
      cell = N;
    }
    #define START(k, ...) launch(k, __VA_ARGS__)
    kernel void parent(device int* out, constant int* table, const device int* last) {
      START(child<100>, total_threads(2, 2, 8), out, table + 1, Pair{1000, 10000}, out[4],
            last + 1, nullptr);
      launch(&child<200>, groups(1, 2, 8), out + 2, last, Pair{}, out[5], last + 2, nullptr);
    })");
  const Array out = Array::zeros({6}, Dtype::int32);
  parent({out, array_of({1, 2, 3}), array_of({10, 20})}, one_thread);
  EXPECT_THAT(fetched(out), ElementsAre(11113, 11114, 231, 241, 100, 200));
}

TEST(MetalChildren, RunInTheOrderOfTheirStreams) {
  const Kernel parent = parent_of(R"(
    kernel void leaf(constant int& n) { printf("%d ", n); }
    kernel void parent(constant int& n) {
      launch(leaf, groups(1, 1, 0, tail_stream), -n);
      const stream own = new_stream();
      if (n > 0) launch(parent, groups(1, 1, 0, own), n - 1);
      launch(leaf, groups(1, 1, 0, own), n + 10);
    })");
  EXPECT_EQ(printed_by(parent, {2}, one_thread), "10 0 11 -1 12 -2 ");
}

TEST(MetalChildren, MayBeManyAndLaunchInTurn) {
  const Kernel parent = parent_of(R"(
    kernel void leaf(device int* x, constant int& n) { *x = *x * 2 + n; }
    kernel void middle(device int* x) {
      for (int n = 1; n <= 3; ++n) launch(leaf, total_threads(1), x, n);
    }
    kernel void parent(device int* x, uint i [[thread_position_in_grid]]) {
      launch(middle, total_threads(1, 0, 0, fire_and_forget), x + 64 * i);
    })");
  const Array x = Array::zeros({600 * 64}, Dtype::int32);
  parent({x}, {.total_threads = 600, .device = "metal"});
  EXPECT_THAT(fetched(strided(x, {600}, {64})), Each(11));
}

TEST(MetalChildren, OfABadSizeAreTheirOwnThreadsError) {
  const Kernel parent = parent_of(R"(kernel void nothing() {}
    kernel void tries(device int* out, constant uint& bad, uint i [[thread_position_in_grid]]) {
      launch(nothing, groups(1, i == bad ? 2000 : 1));
      if (bad < 2) out[i] = launch_failed(), out[i] += 10 * launch_failed();
    }
    kernel void parent(device int* out, constant uint& bad) {
      launch(tries, total_threads(3, 0, 0, fire_and_forget), out, 0);
      launch(tries, total_threads(3, 0, 0, fire_and_forget), out + 3, bad);
    })");
  const Array out = Array::zeros({6}, Dtype::int32);
  EXPECT_THAT([&] { parent({out, 2}, one_thread); },
              throws<KernelFault>(":3:", "could not launch 'nothing'", "thread (2, 0, 0)"));
  parent({out, 1}, one_thread);
  EXPECT_THAT(fetched(out), ElementsAre(1, 0, 0, 0, 1, 0));
}

TEST(MetalChildren, AreSizedAsTheHostWouldSizeThem) {
  const Module module = metal_module(R"(
    #include <crosswarp/launch.h>
    [[max_total_threads_per_threadgroup(96)]] kernel void child(threadgroup int* shared) {}
    kernel void parent(device int* out) {
      out[0] = crosswarp::best_group_size(child);
      out[1] = crosswarp::resident_groups(child, 32, 12000);
    })");
  const Array out = Array::zeros({2}, Dtype::int32);
  module["parent"]({out}, one_thread);
  EXPECT_THAT(fetched(out),
              ElementsAre(96, module["child"].occupancy(32, 12000, "metal").resident_groups));
  EXPECT_EQ(module["child"].occupancy(32, 12000, "metal").groups_per_unit, 2U);
}

}  // namespace
}  // namespace crosswarp::test

#include <gmock/gmock.h>

#include <array>
#include <atomic>
#include <thread>

#include "crosswarp/cache.hpp"
#include "runtime/cache/disk_cache.hpp"
#include "runtime/cache/memory_cache.hpp"
#include "runtime/cache/once_map.hpp"
#include "runtime/cpu/launch_plan.hpp"
#include "runtime/platform/cgroup.hpp"
#include "runtime/platform/system.hpp"
#include "support/files.hpp"

namespace crosswarp::test {
namespace {

using cpu::Layout;
using cpu::Variant;

// The first parameter is the one that is written.
cpu::LaunchPlan plan(KernelTraits traits, LaunchSizes sizes, std::vector<Binding> bindings = {}) {
  LoweredKernel kernel{{}, std::move(traits), {}, {}};
  kernel.signature.parameters.resize(bindings.size());
  if (!bindings.empty()) kernel.signature.parameters.front().written = true;
  return cpu::plan_launch(kernel, {sizes, bindings, {}, {}}, 4);
}

KernelTraits seeing(bool groups, bool warps) {
  KernelTraits traits;
  traits.sees_groups = groups;
  traits.sees_warps = warps;
  return traits;
}

TEST(LaunchPlan, AKernelThatCannotSeeGroupsIsRegrouped) {
  for (const std::uint32_t group : {1, 7, 1024}) {
    EXPECT_EQ(plan({}, {{1000, 1, 1}, {group, 1, 1}}).variant,
              (Variant{.group_size = {256, 1, 1}, .edge_groups = true, .constant_inputs = true}));
  }
  EXPECT_EQ(plan({}, {{4, 640, 1}, {1, 1, 1}}).variant,
            (Variant{.group_size = {4, 64, 1}, .constant_inputs = true}));
  EXPECT_EQ(plan({}, {{1, 1, 999}, {1, 1, 1}}).sizes.groups, (Counts{1, 1, 4}));
}

TEST(LaunchPlan, OddRowsShareOneVariant) {
  for (const std::uint32_t row : {2, 5, 33, 1000}) {
    EXPECT_EQ(plan(seeing(true, true), {{1000, 3, 1}, {row, 1, 1}}).variant,
              (Variant{.layout = Layout::line, .edge_groups = true, .constant_inputs = true}));
  }
}

TEST(LaunchPlan, OnlyEdgesThatReorderThreadsNeedTheGeneralLayout) {
  const auto layout = [](bool warps, Counts total, Counts group) {
    return plan(seeing(true, warps), {total, group}).variant.layout;
  };
  EXPECT_EQ(layout(true, {13, 16, 1}, {8, 8, 1}), Layout::general);
  EXPECT_EQ(layout(true, {8, 7, 4}, {4, 4, 4}), Layout::general);
  EXPECT_EQ(layout(true, {16, 13, 5}, {8, 8, 1}), Layout::fixed);
  EXPECT_EQ(layout(true, {100, 3, 1}, {64, 1, 1}), Layout::fixed);
  EXPECT_EQ(layout(false, {13, 16, 1}, {8, 8, 1}), Layout::fixed);
}

TEST(LaunchPlan, ABufferIsLargeByItsWholeSpan) {
  const auto is_large = [](Extent extent) {
    return plan({}, {{1, 1, 1}, {1, 1, 1}}, {{nullptr, extent}}).variant.large_buffers;
  };
  EXPECT_FALSE(is_large({0, cpu::large_buffer_bytes - 1}));
  EXPECT_TRUE(is_large({cpu::large_buffer_bytes - 4, 4}));
}

TEST(LaunchPlan, InputsAreConstantUnlessTheyOverlapAnOutput) {
  std::array<std::byte, 64> memory{};
  const auto is_constant = [&](Extent input) {
    const std::vector<Binding> bindings = {{memory.data(), {0, 32}}, {&memory[32], input}};
    return plan({}, {{1, 1, 1}, {1, 1, 1}}, bindings).variant.constant_inputs;
  };
  EXPECT_TRUE(is_constant({0, 32}));
  EXPECT_FALSE(is_constant({4, 32}));
}

TEST(LaunchPlan, TablesArePrivateOnlyIfSmallAndApart) {
  KernelTraits traits;
  traits.instructions = 10;
  traits.accumulators = {{0, Dtype::float32}};
  std::vector<std::byte> memory(1 << 21);
  const auto is_private = [&](std::uint64_t bytes, std::size_t other_at, std::uint32_t threads) {
    const std::vector<Binding> bindings = {{memory.data(), {0, bytes}},
                                           {&memory[other_at], {0, 4}}};
    return plan(traits, {{threads, 1, 1}, {1, 1, 1}}, bindings).variant.private_accumulators;
  };
  EXPECT_TRUE(is_private(1024, 1024, 1 << 20));
  EXPECT_FALSE(is_private(1024, 1020, 1 << 20));
  EXPECT_FALSE(is_private(1024, 1024, 16));
  EXPECT_FALSE(is_private(1 << 20, 1 << 20, 1 << 18));
  EXPECT_TRUE(is_private(1 << 20, 1 << 20, 1 << 19));
}

TEST(Cgroup, Version2TakesTheTightestAncestor) {
  const TemporaryFolder root;
  EXPECT_EQ(platform::cgroup_cores(root.path()), platform::no_limit);
  root.write("proc/self/cgroup", "0::/pod/app\n");
  root.write("sys/fs/cgroup/pod/app/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/pod/app/memory.max", "max\n");
  EXPECT_EQ(platform::cgroup_cores(root.path()), platform::no_limit);
  root.write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  root.write("sys/fs/cgroup/pod/memory.max", "8589934592\n");
  EXPECT_EQ(platform::cgroup_cores(root.path()), 3U);
  EXPECT_EQ(platform::cgroup_memory_bytes(root.path()), 8ULL << 30);
}

TEST(Cgroup, Version1IsFoundWhereAContainerMountsIt) {
  const TemporaryFolder root;
  root.write("proc/self/cgroup", "5:cpuset:/x\n4:cpu,cpuacct:/docker/abc\n1:name=systemd:/y\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(platform::cgroup_cores(root.path()), platform::no_limit);
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(platform::cgroup_cores(root.path()), 1U);
}

TEST(Stack, ACallRunsOnTheStackThatItIsGiven) {
  EXPECT_GT(platform::free_stack_bytes(), 16U << 10);
  std::vector<std::byte> stack(256 << 10);
  struct Seen {
    void* frame = nullptr;
    std::size_t free_bytes = 1;
  } seen;
  const auto look = [](void* context) {
    *static_cast<Seen*>(context) = {__builtin_frame_address(0), platform::free_stack_bytes()};
  };
  platform::call_on_stack(stack, look, &seen);
  EXPECT_TRUE(seen.frame > stack.data() && seen.frame < stack.data() + stack.size());
  EXPECT_EQ(seen.free_bytes, 0U);
}

TEST(MemoryCache, ManyThreadsWaitForOneMake) {
  MemoryCache<int> cache(4);
  OnceMap<int, int> map;
  std::atomic<int> makes = 0;
  const auto make = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return std::make_unique<int>(++makes);
  };
  std::array<std::thread, 8> threads;
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      EXPECT_EQ(*cache.get({}, make), 1);
      EXPECT_EQ(map.get(0, make), 2);
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(makes, 2);
}

TEST(MemoryCache, DropsWhatWasUsedLongestAgo) {
  MemoryCache<int> cache(2);
  std::vector<std::uint64_t> made;
  for (const std::uint64_t key : {1, 2, 1, 3, 1, 2}) {
    cache.get({key, 0}, [&] { return std::make_shared<int>(made.emplace_back(key)); });
  }
  EXPECT_THAT(made, testing::ElementsAre(1, 2, 3, 2));
}

TEST(DiskCache, StaysUnderItsCap) {
  const TemporaryFolder folder;
  const ScopedVariable directory("CROSSWARP_CACHE_DIR", folder.path());
  const ScopedVariable cap("CROSSWARP_CACHE_BYTES", "100000");
  for (int i = 0; i < 1000; ++i) {
    const std::string payload(300, static_cast<char>(i));
    write_cache_entry(key_of(i), payload);
    ASSERT_EQ(read_cache_entry(key_of(i)), payload);
    ASSERT_TRUE(i % 20 != 0 || cache_info().bytes <= 100'000);
  }
  EXPECT_GT(cache_info().bytes, 50'000U);
  write_cache_entry(key_of(-1), std::string(100'001, 'x'));
  EXPECT_FALSE(read_cache_entry(key_of(-1)));
}

TEST(Archive, ReadsOnlyWholeValues) {
  const std::string bytes = archive(std::vector<Dependency>{{"a", Digest{1, 2}}, {"b", {}}});
  const auto read = ArchiveReader::read<std::vector<Dependency>>;
  EXPECT_EQ(read(bytes)->at(0).contents, (Digest{1, 2}));
  EXPECT_EQ(read(bytes)->at(1).path, "b");
  EXPECT_FALSE(read(bytes + 'x'));
  for (std::size_t size = 0; size < bytes.size(); ++size) EXPECT_FALSE(read(bytes.substr(0, size)));
  EXPECT_NE(key_of("ab", "c"), key_of("a", "bc"));
}

TEST(Archive, RefusesBytesThatNoWriterMakes) {
  EXPECT_EQ(ArchiveReader::read<bool>("\1"), true);
  EXPECT_FALSE(ArchiveReader::read<bool>("\2"));
  EXPECT_FALSE(ArchiveReader::read<std::optional<char>>("\2x"));

  // A kernel ends with the count of its descendants.
  const std::string leaf = archive(LoweredKernel());
  const std::string parent = leaf.substr(0, leaf.size() - 8) + archive(std::size_t{1});
  std::string nested;
  for (int depth = 0; depth < 100'000; ++depth) nested += parent;
  EXPECT_TRUE(ArchiveReader::read<LoweredKernel>(parent + leaf));
  EXPECT_FALSE(ArchiveReader::read<LoweredKernel>(nested + leaf));
}

}  // namespace
}  // namespace crosswarp::test

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>

#include "cuda_lib/kernels.hpp"

namespace crosswarp::cuda_lib {
namespace {

using Number = std::int64_t;
using Numbers = std::vector<int>;

// A thread's group: its members' x and y in the order of their ranks, and its own rank.
struct Group {
  Numbers x{}, y{};
  int rank = 0;
  int thread = 0;  // In the block.
  unsigned lanes = 0;

  int size() const { return static_cast<int>(x.size()); }
  int at(int other) const { return x[other >= 0 && other < size() ? other : rank]; }
  Number sum(int count) const { return std::accumulate(x.begin(), x.begin() + count, 0); }
  Number sum() const { return sum(size()); }
  int last_odd(int count) const {
    return std::accumulate(x.begin() + 1, x.begin() + count, x[0],
                           [](int earlier, int later) { return later % 2 != 0 ? later : earlier; });
  }
  unsigned ranks_labelled(int label) const {
    unsigned ranks = 0;
    for (int i = 0; i < size(); ++i) ranks |= static_cast<unsigned>(y[i] == label) << i;
    return ranks;
  }
  Number count(int label) const { return std::ranges::count(y, label); }
};

constexpr int by_label = 0;  // As a width: the lanes of the warp that have the same y.
constexpr int as_given = -1;

struct Row {
  const char* expression;
  Number (*expected)(const Group& g);
  int width = as_given;
};
#define OF(...) []([[maybe_unused]] const Group& g) -> Number { return __VA_ARGS__; }

void expect_rows(const std::vector<Row>& rows, const std::string& declaration = ";",
                 int width = 32) {
  Numbers x, y;
  std::mt19937 random(1);
  for (int i = 0; i < 1024; ++i) {
    x.push_back(static_cast<int>(random() % 201) - 100);
    // Some runs, and the whole last block, have one label.
    y.push_back(i % 96 < 40 || i >= 768 ? 1 : static_cast<int>(random() % 4));
  }
  const auto group_of = [&](int thread, int span) {
    Group group{.thread = thread % 256};
    const int run = span == by_label ? 32 : span, first = thread / run * run;
    for (int i = first; i < first + run; ++i) {
      if (span == by_label && y[i] != y[thread]) continue;
      if (i == thread) group.rank = group.size();
      group.x.push_back(x[i]);
      group.y.push_back(y[i]);
      group.lanes |= 1U << i % 32;
    }
    return group;
  };
  check_expressions<Number>("cooperation.cu", rows, x, y,
                            [&](const Row& row, std::size_t i, Number got) {
                              const int span = row.width == as_given ? width : row.width;
                              return unless_equal(
                                  got, row.expected(group_of(static_cast<int>(i), span)));
                            },
                            {.defines = {{"GROUP", declaration}}});
}

TEST(CudaWarps, ShufflesVotesAndReductionsKeepToTheirWidthsAndMasks) {
  expect_rows({
      {"__shfl_sync(everyone, x, y + 37)", OF(g.x[g.y[g.rank] + 5])},
      {"__shfl_sync(everyone, x, -1, 8)", OF(g.x[7]), 8},
      {"__shfl_up_sync(everyone, float(x), 3)", OF(g.at(g.rank - 3))},
      {"__shfl_up_sync(everyone, x * 0x100000001ll, y, 4)",
       OF(g.at(g.rank - g.y[g.rank]) * 0x100000001), 4},
      {"__shfl_down_sync(everyone, double(x), 5, 16)", OF(g.at(g.rank + 5)), 16},
      {"__shfl_down(__half2(0, x), 1).y", OF(g.at(g.rank + 1))},
      {"__shfl_xor_sync(everyone, x, 21)", OF(g.x[g.rank ^ 21])},
      // An earlier run can be read, and a later one cannot.
      {"__shfl_xor_sync(everyone, x, 9, 8)", OF(g.x[(g.rank & 8) != 0 ? g.rank ^ 9 : g.rank])},
      {"__ballot_sync(eight, y == 2)", OF(g.ranks_labelled(2) << (g.thread & 24)), 8},
      {"__any_sync(eight, y == 3)", OF(g.count(3) > 0), 8},
      {"__all_sync(eight, y == 1)", OF(g.count(1) == 8), 8},
      {"__uni_sync(eight, y == 0)", OF(g.count(0) % 8 == 0), 8},
      {"y == 2 ? __activemask() : 0", OF(g.y[0] == 2 ? g.lanes : 0), by_label},
      {"alike", OF(g.lanes), by_label},
      {"__match_any_sync(eight, y * 0x100000000ll)",
       OF(g.ranks_labelled(g.y[g.rank]) << (g.thread & 24)), 8},
      {"__match_all_sync(eight, float(y), &flag)", OF(g.count(g.y[0]) == 8 ? g.lanes : 0), 8},
      {"flag", OF(g.count(g.y[0]) == 8), 8},
      {"__reduce_add_sync(everyone, x)", OF(g.sum())},
      {"__reduce_min_sync(eight, x)", OF(std::ranges::min(g.x)), 8},
      {"__reduce_add_sync(alike, x)", OF(g.sum()), by_label},
      {"__reduce_or_sync(alike, 1u << threadIdx.x % 32)", OF(g.lanes), by_label},
      {"__syncthreads_count(y == 2)", OF(g.count(2)), 256},
      {"__syncthreads_and(y == 1)", OF(g.count(1) == 256), 256},
      {"__syncthreads_or(y == 3)", OF(g.count(3) > 0), 256},
      {"sum_in_memory(block, x)", OF(g.sum()), 256},
      {"sum_in_memory(cg::tiled_partition(block, 16), x)", OF(g.sum()), 16},
      {"(&threadIdx.x)[y % 3] + [](auto size) { return ++size.y; }(blockDim)",
       OF((g.y[g.rank] % 3 == 0 ? g.thread : 0) + 2)},
      {"cg::this_grid().thread_rank() - i + cg::this_grid().size()", OF(1024)},
      {"cg::reduce(cg::binary_partition(warp, x > 0), 1, cg::plus<int>())",
       OF(std::ranges::count_if(g.x, [&](int x) { return (x > 0) == (g.x[g.rank] > 0); }))},
      {"y == 2 ? cg::inclusive_scan(cg::coalesced_threads(), x) : 0",
       OF(g.y[0] == 2 ? g.sum(g.rank + 1) : 0), by_label},
  });
}

std::vector<Row> of_any_group() {
  return {
      {"group.thread_rank() + 1000 * group.size()", OF(g.rank + 1000 * g.size())},
      {"group.shfl(x, group.size() - 1)", OF(g.x.back())},
      {"group.any(y == 3) + 2 * group.all(y == 1)",
       OF((g.count(3) > 0) + 2 * (g.count(1) == g.size()))},
      {"cg::reduce(group, float(x), cg::plus<float>())", OF(g.sum())},
      {"cg::reduce(group, 1ll * x, cg::less<long long>())", OF(std::ranges::min(g.x))},
      {"int(cg::reduce(group, x, cg::greater<unsigned>()))",
       OF(std::ranges::max(g.x, std::less<unsigned>()))},
      {"cg::reduce(group, double(x), [](double a, double b) { return a + b; })", OF(g.sum())},
      {"cg::inclusive_scan(group, x)", OF(g.sum(g.rank + 1))},
      {"cg::exclusive_scan(group, x)", OF(g.sum(g.rank))},
      {"cg::exclusive_scan(group, x, last_odd)", OF(g.rank == 0 ? 0 : g.last_odd(g.rank))},
      {"cg::invoke_one_broadcast(group, [=](int more) { return x + more; }, 1)", OF(g.x[0] + 1)},
  };
}

std::vector<Row> within_a_warp() {
  std::vector<Row> rows = of_any_group();
  rows.insert(rows.end(), {
                              {"group.shfl_up(make_char3(0, 0, x), 2).z", OF(g.at(g.rank - 2))},
                              {"group.shfl_down(x, 3)", OF(g.at(g.rank + 3))},
                              {"group.ballot(y == 1)", OF(g.ranks_labelled(1))},
                              {"group.match_any(y)", OF(g.ranks_labelled(g.y[g.rank]))},
                              {"group.match_all(y, flag) != 0", OF(g.count(g.y[0]) == g.size())},
                          });
  return rows;
}

TEST(CooperativeGroups, AWarpActsTogether) {
  expect_rows(within_a_warp(), "const auto group = warp;");
}

TEST(CooperativeGroups, SmallTilesActApart) {
  std::vector<Row> rows = within_a_warp();
  rows.push_back(
      {"group.meta_group_rank() + 10 * group.meta_group_size()", OF(g.thread / 8 % 4 + 40)});
  expect_rows(rows, "const cg::thread_block_tile<8> group = cg::tiled_partition<8>(warp);", 8);
}

TEST(CooperativeGroups, PartitionsByLabelActApart) {
  expect_rows(within_a_warp(), "const auto group = cg::labeled_partition(warp, y);", by_label);
}

TEST(CooperativeGroups, TilesOfSeveralWarpsActApart) {
  std::vector<Row> rows = of_any_group();
  rows.push_back({"sum_repeatedly(group, x)", OF(g.sum() * (g.thread / 64 + 1))});
  rows.push_back({"sum_in_memory(cg::tiled_partition<128>(block), x)", OF(g.sum()), 128});
  rows.push_back({"sum_repeatedly(cg::tiled_partition<256>(block), x)", OF(g.sum()), 256});
  expect_rows(rows, "const auto group = cg::tiled_partition<64>(block);", 64);
}

TEST(CooperativeGroups, CopiesAreThereAfterEachKindOfWait) {
  const Module module = load_kernels("copies.cu");
  std::vector<std::int16_t> in(4 * 128);
  std::iota(in.begin(), in.end(), 1);
  for (const std::string& name : module.kernel_names()) {
    std::vector<std::int16_t> out(in.size());
    module[name]({Array::view(in), Array::view(out)}, {.total_threads = 128, .group_size = 128});
    for (std::size_t i = 0; i < in.size(); ++i) ASSERT_EQ(out[i], in[i ^ 127]) << name << " " << i;
  }
  EXPECT_EQ(module.kernel_names().size(), 4);
}

}  // namespace
}  // namespace crosswarp::cuda_lib

#include <fmt/core.h>

#include <algorithm>

#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

constexpr int fields = 12;

// What the specification gives the thread at `global`, in the order that the kernel stores it.
std::vector<std::uint32_t> expected_positions(Size3 global, Size3 total, Size3 group) {
  std::vector<std::uint32_t> values;
  Size3 local;
  Size3 size;
  for (int axis = 0; axis < 3; ++axis) {
    local[axis] = global[axis] % group[axis];
    size[axis] = std::min(group[axis], total[axis] - (global[axis] - local[axis]));
    for (const auto value : {local[axis], size[axis], global[axis] / group[axis]}) {
      values.push_back(value);
    }
  }
  const std::int64_t index = (local.z * size.y + local.y) * size.x + local.x;
  for (const auto value : {index, index % 32, index / 32}) values.push_back(value);
  return values;
}

TEST(Positions, FollowTheSpecificationInWholeAndEdgeGroups) {
  const Kernel kernel = metal_function(R"(
    kernel void positions(device uint* out, uint3 global [[thread_position_in_grid]],
                          uint3 total [[threads_per_grid]],
                          uint3 local [[thread_position_in_threadgroup]],
                          uint3 size [[threads_per_threadgroup]],
                          uint3 group [[threadgroup_position_in_grid]],
                          uint index [[thread_index_in_threadgroup]],
                          uint lane [[thread_index_in_simdgroup]],
                          uint warp [[simdgroup_index_in_threadgroup]]) {
      out += 12 * ((global.z * total.y + global.y) * total.x + global.x);
      for (int axis = 0; axis < 3; ++axis) {
        *out++ = local[axis];
        *out++ = size[axis];
        *out++ = group[axis];
      }
      out[0] = index, out[1] = lane, out[2] = warp;
    })");
  const std::vector<std::pair<Size3, Size3>> launches{{128, 64},
                                                      {100, 64},
                                                      {100, 7},
                                                      {{32, 32}, {16, 16}},
                                                      {{32, 21}, {16, 8}},
                                                      {{37, 9}, {32, 4}},
                                                      {{192, 4}, {96, 2}},
                                                      {{7, 8, 9}, {3, 5, 7}}};
  for (const auto& [total, group] : launches) {
    SCOPED_TRACE(fmt::format("groups of {},{},{}", group.x, group.y, group.z));
    std::vector<std::uint32_t> expected;
    for (std::int64_t i = 0; i < total.x * total.y * total.z; ++i) {
      const Size3 global{i % total.x, i / total.x % total.y, i / total.x / total.y};
      std::ranges::copy(expected_positions(global, total, group), std::back_inserter(expected));
    }
    // No thread beyond the launch may run.
    expected.resize(expected.size() + 64 * fields, 7);
    std::vector<std::uint32_t> out(expected.size(), 7);
    kernel({Array::view(out)}, {.total_threads = total, .group_size = group});
    EXPECT_EQ(out, expected);
  }
}

}  // namespace
}  // namespace crosswarp::test

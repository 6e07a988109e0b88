// How a launch becomes a variant, a parameter block and the driver's grids (core/ptx_abi.hpp).
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>

#include "core/kernel_signature.hpp"
#include "core/limits.hpp"
#include "core/ptx_abi.hpp"

namespace crosswarp::ptx {

using Dimensions = std::array<std::uint32_t, 3>;

inline constexpr Dimensions max_grid = {0x7fff'ffff, 0xffff, 0xffff};
inline constexpr std::uint32_t max_block_depth = 64;

/// The architecture to compile for, for a card of this one. Those between differ in nothing we use.
constexpr std::uint32_t architecture_for(std::uint32_t card) {
  return card >= newest_architecture ? newest_architecture : card >= 80 ? 80 : oldest_architecture;
}

/// The best variant for these sizes. The caller adds what it knows about the arguments.
inline Variant variant_for(std::uint32_t card, const Sizes& sizes) {
  Variant variant{.architecture = architecture_for(card),
                  .whole_groups = true,
                  .native_blocks = sizes.group_size[2] <= max_block_depth,
                  .native_grid = true};
  // Odd sizes often follow the data, and share one variant.
  const auto [width, height, depth] = sizes.group_size;
  if (width * height * depth % warp_size == 0) variant.group_size = sizes.group_size;
  for (int axis = 0; axis < 3; ++axis) {
    variant.whole_groups &= sizes.total_threads[axis] % sizes.group_size[axis] == 0;
    variant.native_grid &= sizes.groups[axis] <= max_grid[axis];
  }
  return variant;
}

/// Whether code made for `made` can run a launch whose best variant is `wanted`.
inline bool serves(const Variant& made, const Variant& wanted) {
  return made.architecture <= wanted.architecture && made.merged == wanted.merged &&
         made.guarded == wanted.guarded &&
         (made.group_size[0] == 0 || made.group_size == wanted.group_size) &&
         made.whole_groups <= wanted.whole_groups && made.native_blocks <= wanted.native_blocks &&
         made.native_grid <= wanted.native_grid && made.constant_inputs <= wanted.constant_inputs &&
         made.inline_values <= wanted.inline_values &&
         made.private_accumulators <= wanted.private_accumulators;
}

inline Dimensions block_of(const Variant& variant, const Dimensions& group_size) {
  if (variant.native_blocks) return group_size;
  return {group_size[0] * group_size[1] * group_size[2], 1, 1};
}

/// Calls `launch(first_group, grid)` for each grid that the driver can take, in the groups' order.
template <class Launch>
void for_each_slice(const Dimensions& groups, Launch launch) {
  const bool whole_rows = groups[0] <= max_grid[0];
  const bool whole_planes = whole_rows && groups[1] <= max_grid[1];
  const Dimensions step = {max_grid[0], whole_rows ? max_grid[1] : 1,
                           whole_planes ? max_grid[2] : 1};
  Dimensions first{};
  Dimensions grid{};
  const auto along = [&](int axis, const auto& each) {
    for (first[axis] = 0; first[axis] < groups[axis]; first[axis] += grid[axis]) {
      grid[axis] = std::min(step[axis], groups[axis] - first[axis]);
      each();
    }
  };
  along(2, [&] { along(1, [&] { along(0, [&] { launch(first, grid); }); }); });
}

/// What one parameter gets. Its slot says which members are read.
struct Operand {
  std::uint64_t address = 0;    ///< On the device.
  const void* value = nullptr;  ///< On the host.
  std::uint64_t bytes = 0;      ///< Of group memory, or of an accumulator.
};

/// Fills `block`, which has `image.parameter_bytes`. Returns the launch's dynamic shared bytes.
inline std::uint64_t fill_parameters(void* block, const Image& image, const Signature& signature,
                                     const Header& header, std::span<const Operand> operands) {
  std::memset(block, 0, image.parameter_bytes);
  std::memcpy(block, &header, sizeof header);
  std::uint64_t shared_bytes = image.shared_bytes;
  for (std::size_t index = 0; index < image.slots.size(); ++index) {
    const Parameter& parameter = signature.parameters[index];
    const Operand& operand = operands[index];
    const auto put = [&](const void* from, std::size_t bytes) {
      std::memcpy(static_cast<char*>(block) + image.slots[index].offset, from, bytes);
    };
    const auto take_shared_memory = [&] {
      const std::uint64_t alignment = std::max(shared_alignment, parameter.alignment);
      const std::uint64_t offset = (shared_bytes + alignment - 1) / alignment * alignment;
      shared_bytes = offset + operand.bytes;
      return static_cast<std::uint32_t>(offset);
    };
    const Passing passing = image.slots[index].passing;
    if (passing == Passing::address) {
      put(&operand.address, sizeof operand.address);
    } else if (passing == Passing::bytes) {
      put(operand.value, parameter.element_bytes);
    } else if (passing == Passing::group_memory) {
      const std::uint32_t offset = take_shared_memory();
      put(&offset, sizeof offset);
    } else {
      const Table table{operand.address, take_shared_memory(),
                        static_cast<std::uint32_t>(operand.bytes)};
      put(&table, sizeof table);
    }
  }
  return shared_bytes;
}

}  // namespace crosswarp::ptx

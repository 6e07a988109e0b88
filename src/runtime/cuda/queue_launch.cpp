#include "runtime/cuda/queue_launch.hpp"

#include <array>
#include <cstddef>
#include <cstring>

#include "runtime/cuda/kernel_code.hpp"
#include "runtime/launch/arena.hpp"

namespace crosswarp::cuda {
namespace {

void fill_guard_words(std::byte* block, const ReadyLaunch& launch) {
  std::byte* next = block + ptx::guard_words_offset;
  const auto put = [&](const auto& words) {
    next = std::ranges::copy(std::as_bytes(std::span(&words, 1)), next).out;
  };
  put(launch.strays->words_for(launch.function));
  for (const Binding& binding : launch.bindings) {
    put(ptx::GuardedExtent{binding.extent.before, binding.extent.bytes()});
  }
}

}  // namespace

std::uint64_t fill_block(void* block, const ReadyLaunch& launch) {
  Arena arena;
  const std::span<ptx::Operand> operands = arena.array<ptx::Operand>(launch.bindings.size());
  std::ranges::transform(launch.bindings, operands.begin(), [](const Binding& binding) {
    return ptx::Operand{address_of(binding.data), binding.data, binding.extent.after};
  });
  ptx::Header header{};
  header.outbox = launch.sender.outbox;
  header.tag = launch.sender.tag;
  header.sizes = sizes_of(launch.sizes);
  const std::uint64_t shared_bytes = ptx::fill_parameters(
      block, launch.function.image(), launch.function.signature(), header, operands);
  if (launch.strays) fill_guard_words(static_cast<std::byte*>(block), launch);
  return shared_bytes;
}

void queue_launch(const ReadyLaunch& launch) {
  const Function& function = launch.function;
  alignas(ptx::parameter_alignment) std::array<std::byte, ptx::max_parameter_bytes> block;
  const std::uint64_t shared_bytes = fill_block(block.data(), launch);
  ptx::for_each_slice(
      launch.sizes.groups(), [&](const ptx::Dimensions& first, ptx::Dimensions grid) {
        std::memcpy(&block[offsetof(ptx::Header, first_group)], &first, sizeof first);
        if (function.image().strides_over_groups) {
          grid[0] = std::min(
              grid[0], function.groups_at_once(volume(launch.sizes.group_size), shared_bytes));
        }
        function.launch(grid, launch.sizes.group_size, shared_bytes, block.data());
      });
}

}  // namespace crosswarp::cuda

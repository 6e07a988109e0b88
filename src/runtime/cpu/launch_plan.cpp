#include "runtime/cpu/launch_plan.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "runtime/launch/aliasing.hpp"
#include "runtime/platform/system.hpp"

namespace crosswarp::cpu {
namespace {

constexpr std::uint64_t brief_instructions = 1 << 14;  // Over all threads.
constexpr std::uint64_t tiny_table_elements = 1 << 12;
constexpr std::uint64_t max_table_bytes = 32 << 20;

/// The group for a kernel that cannot tell one grouping from another.
Counts free_group_size(const KernelTraits& traits, const Counts& threads, std::uint32_t workers) {
  // A few threads that loop may be a lot of work, which only small groups can spread.
  const bool few_groups = workers > 1 && volume(threads) < 2ULL * best_group_size * workers;
  const std::uint32_t size = traits.has_loops && few_groups ? warp_size : best_group_size;
  if (!traits.prefers_columns || threads[1] < warp_size / 2) return tile_for(threads, size);
  const auto [height, width, depth] = tile_for({threads[1], threads[0], threads[2]}, size);
  return {width, height, depth};
}

bool is_large(const Binding& binding) { return binding.extent.bytes() >= large_buffer_bytes; }

bool overflows_cache(const Signature& signature, std::span<const Binding> bindings) {
  static const std::uint64_t cache_bytes = platform::streaming_threshold_bytes();
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    if (bindings[i].extent.bytes() > cache_bytes && signature.parameters[i].written) return true;
  }
  return false;
}

/// Threads that loop, as in a grid-stride loop, are taken to go through the longest input.
std::uint64_t expected_updates(const LoweredKernel& kernel, const Launch& launch) {
  std::uint64_t updates = volume(launch.sizes.total_threads);
  if (!kernel.traits.has_loops) return updates;
  for (std::size_t i = 0; i < launch.bindings.size(); ++i) {
    const Parameter& parameter = kernel.signature.parameters[i];
    if (parameter.written || parameter.element_bytes == 0) continue;
    updates = std::max(updates, launch.bindings[i].extent.after / parameter.element_bytes);
  }
  return updates;
}

/// Private tables make each update cheap, but each worker must fill and merge a whole one.
bool wants_private_tables(const LoweredKernel& kernel, const Launch& launch, std::uint32_t workers,
                          bool is_brief) {
  const KernelTraits& traits = kernel.traits;
  if (traits.accumulators.empty()) return false;
  std::uint64_t bytes = 0;
  std::uint64_t elements = 0;
  for (const Accumulator& accumulator : traits.accumulators) {
    if (!stands_alone(launch.bindings, accumulator.parameter)) return false;
    const std::uint64_t table_bytes = launch.bindings[accumulator.parameter].extent.after;
    bytes += table_bytes;
    elements += table_bytes / size_of(accumulator.dtype);
    if (bytes > max_table_bytes) return false;
  }
  return elements * workers / 2 <= expected_updates(kernel, launch) ||
         (elements <= tiny_table_elements && !is_brief);
}

}  // namespace

Variant variant_for(const KernelTraits& traits, const LaunchSizes& sizes) {
  const auto [width, height, depth] = sizes.group_size;
  if (volume(sizes.group_size) == 1) return {.group_size = sizes.group_size};
  if (height == 1 && depth == 1 && width % warp_size != 0) {
    return {.layout = Layout::line, .edge_groups = true};
  }
  const auto has_edge = [&](int axis) {
    return sizes.group_size[axis] > 1 && sizes.total_threads[axis] % sizes.group_size[axis] != 0;
  };
  const bool edges_reorder = (has_edge(0) && height * depth > 1) || (has_edge(1) && depth > 1);
  if (traits.sees_warps && edges_reorder) return {.layout = Layout::general, .edge_groups = true};
  return {.group_size = sizes.group_size, .edge_groups = has_edge(0) || has_edge(1) || has_edge(2)};
}

bool is_brief(const KernelTraits& traits, const LaunchSizes& sizes) {
  return !traits.has_loops && saturating_product(volume(sizes.total_threads),
                                                 traits.instructions + 1) <= brief_instructions;
}

LaunchPlan plan_small_child(const KernelTraits& traits, LaunchSizes sizes,
                            std::span<const Binding> root_buffers) {
  if (!traits.sees_groups) sizes.group_size = {warp_size, 1, 1};
  LaunchPlan plan{.variant = variant_for(traits, sizes),
                  .sizes = {sizes.groups(), sizes.group_size, sizes.total_threads}};
  plan.variant.large_buffers = std::ranges::any_of(root_buffers, is_large);
  plan.variant.reversed_views = true;
  return plan;
}

bool serves(const Variant& made, const LaunchPlan& plan) {
  const Variant& wanted = plan.variant;
  const bool is_row = plan.sizes.group_size[1] == 1 && plan.sizes.group_size[2] == 1;
  const bool has_layout = made.layout == Layout::general ||
                          (made.layout == Layout::line && is_row) ||
                          (made.layout == wanted.layout && made.group_size == wanted.group_size);
  return has_layout && !wanted.checked && made.edge_groups >= wanted.edge_groups &&
         made.large_buffers >= wanted.large_buffers &&
         made.reversed_views >= wanted.reversed_views &&
         made.constant_inputs <= wanted.constant_inputs &&
         made.private_accumulators <= wanted.private_accumulators;
}

LaunchPlan plan_launch(const LoweredKernel& kernel, const Launch& launch, std::uint32_t workers) {
  const KernelTraits& traits = kernel.traits;
  LaunchSizes sizes = launch.sizes;
  if (!traits.sees_groups) sizes.group_size = free_group_size(traits, sizes.total_threads, workers);

  LaunchPlan plan{.variant = variant_for(traits, sizes),
                  .sizes = {sizes.groups(), sizes.group_size, sizes.total_threads}};
  plan.is_brief = is_brief(traits, sizes);
  plan.variant.large_buffers = std::ranges::any_of(launch.bindings, is_large);
  plan.variant.reversed_views = std::ranges::any_of(
      launch.bindings, [](const Binding& binding) { return binding.extent.before != 0; });
  plan.variant.constant_inputs = has_constant_inputs(kernel.signature.parameters, launch.bindings);
  plan.variant.streamed_outputs =
      plan.variant.constant_inputs && overflows_cache(kernel.signature, launch.bindings);
  plan.variant.unguarded = !launch.safety.guards;
  plan.variant.private_accumulators = wants_private_tables(kernel, launch, workers, plan.is_brief);
  return plan;
}

}  // namespace crosswarp::cpu

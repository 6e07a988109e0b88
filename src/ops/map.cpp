#include "ops/map.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/limits.hpp"
#include "ops/fusion/shapes.hpp"
#include "runtime/arithmetic.hpp"

namespace crosswarp::ops {
namespace {

constexpr int warps_in_wide_group = 8;
constexpr std::int64_t cpu_unit_elements = 2048;
constexpr std::int64_t cpu_shortest_row = 20;
constexpr std::int64_t transposed_tile_side = 64;

/// A GPU needs several loads in flight for each thread. On the CPU a warp is a vector already.
int batch_for(const Fusion& fusion, const Array& target) {
  if (!fusion.is_on_gpu()) return 1;
  return crosswarp::size_of(target.dtype()) < sizeof(float) ? 8 : 4;
}

/// Orders the axes as the last track, which is the target's, lies in memory.
void follow_target(Walk& walk) {
  for (Axis& axis : walk.axes) {
    if (axis.strides.back() >= 0) continue;
    for (std::size_t track = 0; track < walk.starts.size(); ++track) {
      walk.starts[track] += (axis.length - 1) * axis.strides[track];
      axis.strides[track] = -axis.strides[track];
    }
  }
  std::ranges::sort(walk.axes, {}, [](const Axis& axis) { return axis.strides.back(); });
  merge_axes(walk.axes);
}

std::uint64_t dense_tracks(const Axes& axes) {
  std::uint64_t tracks = 0;
  for (std::size_t track = 0; track < std::min<std::size_t>(axes[0].strides.size(), 64); ++track) {
    std::int64_t step = 1;
    const auto counts_on = [&](const Axis& axis) {
      return axis.strides[track] == std::exchange(step, step * axis.length);
    };
    if (std::ranges::all_of(axes, counts_on)) tracks |= 1ULL << track;
  }
  return tracks;
}

/// An axis along which some array lies in memory, though not along the innermost; else 0.
std::size_t transposed_axis(const Axes& axes) {
  for (std::size_t track = 0; track < axes[0].strides.size(); ++track) {
    if (std::abs(axes[0].strides[track]) < transposed_tile_side) continue;
    for (std::size_t axis = 1; axis < axes.size(); ++axis) {
      if (std::abs(axes[axis].strides[track]) == 1) return axis;
    }
  }
  return 0;
}

void map_line(Fusion& fusion, int batch) {
  Walk& walk = fusion.walk();
  // One element takes the kernel for contiguous arrays.
  if (walk.axes.empty()) walk.axes.push_back({1, Strides(walk.starts.size(), 1)});
  fusion.choose_kernel({.name = "map_line", .warps = warps_in_wide_group, .batch = batch},
                       walk.axes[0]);
  const auto units =
      static_cast<std::int64_t>(ceil_div(walk.axes[0].length, std::int64_t{batch} * warp_size));
  Words plan = fusion.start_plan(units);
  plan.add(walk.axes, 1);
  fusion.run(plan, units);
}

void map_tiles(Fusion& fusion, int batch) {
  Axes& axes = fusion.walk().axes;
  const std::int64_t size = size_of(axes);
  const std::int64_t step = std::int64_t{batch} * warp_size;
  const std::int64_t unit_elements = fusion.is_on_gpu() ? 2 * step : cpu_unit_elements;
  const std::size_t transposed = transposed_axis(axes);
  if (transposed != 0) move_axis(axes, transposed, 1);

  std::int64_t width = unit_elements;
  std::int64_t height = 0;
  std::int64_t across = 1;
  std::int64_t down = 1;
  std::int64_t units = ceil_div(size, width);
  if (axes[0].length >= (fusion.is_on_gpu() ? 4 * step : cpu_shortest_row)) {
    width = std::min(axes[0].length,
                     transposed != 0 ? std::max(transposed_tile_side, step) : unit_elements);
    height = transposed != 0 ? transposed_tile_side : unit_elements / width;
    across = ceil_div(axes[0].length, width);
    down = ceil_div(axes[1].length, height);
    units = size / (axes[0].length * axes[1].length) * across * down;
  }
  const int capacity = capacity_for(axes.size());
  fusion.choose_kernel({.name = "map_tiles",
                        .warps = fusion.is_on_gpu() ? warps_in_wide_group : 1,
                        .batch = batch,
                        .axis_capacity = capacity,
                        .dense_tracks = dense_tracks(axes)},
                       axes[0]);
  Words plan = fusion.start_plan(units);
  plan.add(axes, capacity);
  plan.add({size, width, height, across, down});
  fusion.run(plan, units);
}

}  // namespace

int capacity_for(std::size_t axes) { return axes <= 5 ? 5 : axes <= 12 ? 12 : 64; }

Shape shape_of_map(const Call& call) {
  Shape shape = broadcast_shape(call.operation, call.formula, call.operands);
  if (!call.out || call.out->shape() == shape) return shape;
  check_broadcast_to(call.out->shape(), "out's shape", call.operation, call.formula, call.operands);
  return call.out->shape();
}

Array run_map(const Call& call, const Shape& shape) {
  Fusion fusion(call, shape, /*is_elementwise=*/true);
  const Array& target = fusion.target(shape, call.formula.result);
  Walk& walk = fusion.walk();
  walk.add_array(target);
  // With no elements the kernel is still compiled, so that a wrong expression is reported.
  if (target.size() == 0) walk.axes = {{0, Strides(walk.starts.size(), 1)}};
  follow_target(walk);
  (walk.axes.size() <= 1 ? map_line : map_tiles)(fusion, batch_for(fusion, target));
  return fusion.result();
}

}  // namespace crosswarp::ops

namespace crosswarp {

Array map(std::string_view expression, const std::vector<Operand>& operands,
          const MapOptions& options) {
  const auto formula =
      ops::formula_for({.operation = "map",
                        .text = expression,
                        .operands = operands,
                        .dtype = options.dtype,
                        .out = options.out ? std::optional(options.out->dtype()) : std::nullopt});
  const ops::Call call{"map", *formula, operands, options.out, options.device, options.poll};
  return ops::run_map(call, ops::shape_of_map(call));
}

}  // namespace crosswarp

#include "ops/reduce.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/limits.hpp"
#include "ops/formula/promotion.hpp"
#include "ops/fusion/shapes.hpp"
#include "ops/map.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::ops {
namespace {

constexpr std::array<std::string_view, 8> reduction_names = {"sum",    "prod",   "min", "max",
                                                             "argmin", "argmax", "any", "all"};

/// How the work is split. It never depends on the number of threads, and so neither does a result.
struct Split {
  int warps;
  int column_batch;
  std::int64_t wanted_units;
  std::int64_t shortest_row_chunk;
  std::int64_t shortest_column_chunk;
};
constexpr Split cpu_split{1, 128, 512, 16384, 256};
constexpr Split gpu_split{8, 1, 4096, 2048, 64};
constexpr std::int64_t most_column_chunks = 512;
constexpr std::int64_t chunk_multiple = 256;
constexpr std::int64_t few_elements = 4096;
constexpr std::int64_t uncached_elements = 1 << 22;

bool finds_place(Reduction reduction) {
  return reduction == Reduction::argmin || reduction == Reduction::argmax;
}

/// Fills in the reducer and its types.
KernelShape reducer_for(Reduction reduction, Dtype value, bool is_dtype_given) {
  constexpr std::array<std::string_view, 8> reducers = {"Sum",    "Product", "Min", "Max",
                                                        "ArgMin", "ArgMax",  "Any", "All"};
  KernelShape shape{.name = "",
                    .reducer = reducers[static_cast<std::size_t>(reduction)],
                    .accumulator = value == Dtype::bool_ ? Dtype::uint8 : working_dtype(value),
                    .reduced = value};
  if (reduction == Reduction::any || reduction == Reduction::all) {
    shape.accumulator = Dtype::uint32;
    shape.reduced = Dtype::bool_;
  } else if (finds_place(reduction)) {
    shape.reduced = Dtype::int64;
  } else if (reduction <= Reduction::prod && kind_of(value) < Kind::real) {
    if (reduction == Reduction::sum) shape.reducer = "IntegerSum";
    shape.accumulator = is_unsigned(value) ? Dtype::uint64 : Dtype::int64;
    if (!is_dtype_given) shape.reduced = shape.accumulator;
  }
  return shape;
}

std::vector<bool> reduced_axes(std::string_view operation, const Shape& shape,
                               const ReduceOptions& options) {
  std::vector<bool> is_reduced(shape.size(), !options.axis);
  if (!options.axis) return is_reduced;
  const std::int64_t rank = std::ssize(shape);
  for (const std::int64_t given : *options.axis) {
    if (given < -rank || given >= rank) {
      fail("{}: axis {} is out of range for the shape {}", operation, given, shape_text(shape));
    }
    const std::int64_t axis = given < 0 ? given + rank : given;
    if (is_reduced[axis]) fail("{}: axis {} is given twice", operation, axis);
    is_reduced[axis] = true;
  }
  return is_reduced;
}

/// The axes, parted into those that stay and those that are reduced.
class Reducing {
 public:
  /// `walk` has the arrays' tracks, then the position among an output's elements, then the target.
  Reducing(Walk& walk, const std::vector<bool>& is_reduced) : tracks_(walk.starts.size()) {
    for (std::size_t i = 0; i < walk.axes.size(); ++i) {
      (is_reduced[is_reduced.size() - 1 - i] ? reduced : kept).push_back(std::move(walk.axes[i]));
    }
    for (Axes* axes : {&kept, &reduced}) {
      std::ranges::sort(*axes, {}, [&](const Axis& axis) { return reach(axis); });
      merge_axes(*axes);
    }
    choose_lanes();
    if (kept.empty()) kept.push_back({1, Strides(tracks_)});
    if (reduced.empty()) {
      // One element takes the kernel for contiguous arrays.
      reduced.push_back({1, Strides(tracks_ - 2, 1)});
      reduced[0].strides.resize(tracks_);
    }
  }

  Axes kept;
  Axes reduced;
  bool lanes_reduce = true;

 private:
  std::span<const std::int64_t> array_strides(const Axis& axis) const {
    return std::span(axis.strides).first(tracks_ - 2);
  }

  std::int64_t reach(const Axis& axis) const {
    std::int64_t farthest = 0;
    for (const std::int64_t stride : array_strides(axis))
      farthest = std::max(farthest, std::abs(stride));
    return farthest;
  }

  /// The time for an element with the lanes along this axis, if a whole vector of them takes 1.
  double cost(const Axis& axis, bool is_reduced) const {
    constexpr double gather = 4;
    constexpr double far_gather = 16;
    constexpr double merging_lanes = 16 * warp_size;
    double cost = 1;
    for (const std::int64_t stride : array_strides(axis)) {
      if (stride < 0 || stride > 1) cost += std::abs(stride) < 16 ? gather : far_gather;
    }
    // Small calls go by the layout alone, so that they all share a kernel.
    if (size_of(kept) * size_of(reduced) <= few_elements) return cost;
    cost *=
        static_cast<double>(round_up(axis.length, warp_size)) / static_cast<double>(axis.length);
    return is_reduced ? cost + merging_lanes / static_cast<double>(size_of(reduced)) : cost;
  }

  void choose_lanes() {
    double least = INFINITY;
    std::size_t best = 0;
    for (const bool is_reduced : {true, false}) {
      const Axes& axes = is_reduced ? reduced : kept;
      for (std::size_t i = 0; i < axes.size(); ++i) {
        if (const double own = cost(axes[i], is_reduced); own < least) {
          least = own;
          best = i;
          lanes_reduce = is_reduced;
        }
      }
    }
    if (best != 0) move_axis(lanes_reduce ? reduced : kept, best, 0);
  }

  std::size_t tracks_;
};

void add_tracks(Walk& walk, const Shape& shape, const std::vector<bool>& is_reduced,
                const Array& target, bool needs_positions) {
  Strides positions(shape.size());
  Strides outputs(shape.size());
  const bool keeps_axes = target.ndim() == shape.size();
  std::int64_t step = needs_positions ? 1 : 0;
  for (std::size_t axis = shape.size(), target_axis = target.ndim(); axis-- > 0;) {
    if (keeps_axes || !is_reduced[axis]) --target_axis;
    if (is_reduced[axis]) {
      positions[axis] = std::exchange(step, step * shape[axis]);
    } else {
      outputs[axis] = target.strides()[target_axis];
    }
  }
  walk.add_track(positions);
  walk.add_track(outputs, start_of(target));
}

/// Two for the short rows of an array that is too large for the cache. Either way a row is one
/// chunk, and is summed in the same order.
int row_batch(const Reducing& axes, bool is_on_gpu) {
  const std::int64_t count = size_of(axes.reduced);
  return !is_on_gpu && axes.reduced.size() == 1 && count < cpu_split.shortest_row_chunk &&
                 size_of(axes.kept) * count >= uncached_elements
             ? 2
             : 1;
}

void launch(Fusion& fusion, const Reducing& axes, KernelShape kernel) {
  const Split& split = fusion.is_on_gpu() ? gpu_split : cpu_split;
  const bool by_rows = axes.lanes_reduce;
  kernel.name = by_rows ? "reduce_rows" : "reduce_columns";
  kernel.warps = split.warps;
  kernel.batch = by_rows ? row_batch(axes, fusion.is_on_gpu()) : split.column_batch;
  kernel.axis_capacity = capacity_for(std::max(axes.kept.size(), axes.reduced.size()));
  fusion.choose_kernel(kernel, by_rows ? axes.reduced[0] : axes.kept[0]);

  const std::int64_t outputs = size_of(axes.kept);
  const std::int64_t count = size_of(axes.reduced);
  if (outputs == 0) return;
  const std::int64_t width = axes.kept[0].length;
  const std::int64_t tiles =
      by_rows ? (outputs + kernel.batch - 1) / kernel.batch
              : outputs / width * ceil_div(width, std::int64_t{kernel.batch} * warp_size);
  const std::int64_t wanted = std::min<std::int64_t>(ceil_div(split.wanted_units, tiles),
                                                     by_rows ? INT64_MAX : most_column_chunks);
  const std::int64_t shortest = by_rows ? split.shortest_row_chunk : split.shortest_column_chunk;
  const std::int64_t chunk_length =
      round_up(std::max<std::int64_t>(ceil_div(count, wanted), shortest),
               std::min(chunk_multiple, shortest));
  const std::int64_t chunks = std::max<std::int64_t>(ceil_div(count, chunk_length), 1);

  // A state is at most two accumulators, or an accumulator and a position.
  const Array partials =
      Array::empty({chunks > 1 ? outputs * chunks : 1, 2}, Dtype::uint64, fusion.device());
  for (const bool is_merging : {false, true}) {
    if (is_merging && chunks == 1) break;
    const std::int64_t units = is_merging ? tiles : tiles * chunks;
    Words plan = fusion.start_plan(units);
    plan.add(axes.kept, kernel.axis_capacity);
    plan.add(axes.reduced, kernel.axis_capacity);
    plan.add({outputs, count, chunks, chunk_length, is_merging ? 1 : 0});
    fusion.run(plan, units, partials);
  }
}

}  // namespace

Array run_reduction(const Call& call, Reduction reduction, const ReduceOptions& options) {
  const Shape shape = broadcast_shape(call.operation, call.formula, call.operands);
  const std::vector<bool> is_reduced = reduced_axes(call.operation, shape, options);
  const bool has_identity = reduction < Reduction::min || reduction > Reduction::argmax;
  Shape result_shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (!is_reduced[axis] || options.keepdims)
      result_shape.push_back(is_reduced[axis] ? 1 : shape[axis]);
    if (!is_reduced[axis] || shape[axis] > 0 || has_identity) continue;
    fail("{}: there is no {} of no elements, and axis {} of the shape {} is empty", call.operation,
         reduction_names[static_cast<std::size_t>(reduction)], axis, shape_text(shape));
  }
  const KernelShape kernel = reducer_for(reduction, call.formula.result, options.dtype.has_value());
  Fusion fusion(call, shape, /*is_elementwise=*/false);
  add_tracks(fusion.walk(), shape, is_reduced, fusion.target(result_shape, kernel.reduced),
             finds_place(reduction));
  launch(fusion, Reducing(fusion.walk(), is_reduced), kernel);
  return fusion.result();
}

}  // namespace crosswarp::ops

namespace crosswarp {

Reduction reduction_named(std::string_view name) {
  const auto& names = ops::reduction_names;
  const auto* found = std::ranges::find(names, name);
  if (found == names.end())
    fail("there is no reduction '{}'; the reductions are {}", name, fmt::join(names, ", "));
  return static_cast<Reduction>(found - names.begin());
}

Array map_reduce(std::string_view expression, Reduction reduction,
                 const std::vector<Operand>& operands, const ReduceOptions& options) {
  constexpr std::string_view operation = "map_reduce";
  const auto formula = ops::formula_for(
      {.operation = operation, .text = expression, .operands = operands, .dtype = options.dtype});
  return ops::run_reduction(
      {operation, *formula, operands, options.out, options.device, options.poll}, reduction,
      options);
}

}  // namespace crosswarp

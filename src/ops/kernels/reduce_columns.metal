// A reduction whose lanes lie along a kept axis. A unit is one chunk of `batch` outputs for each
// lane, so that it reads a long enough piece of each row.
#include "reduce.h"

namespace cw {

struct Column {
  static State append(State a, State b) { return Reducer::append(a, b); }
  State operator()(Index i) const {
    return state_at(elements, along_lanes(advance(start, plan.reduced.axes[0], i), plan.kept.axes[0], column));
  }

  Elements elements;
  Offsets start;
  Index column;
  constant ReducePlan& plan;
};

/// The state of the elements `run(first)`, `run(first + step)` and so on.
template <class Run>
State whole_block(Run run, Index first, Index step) {
  State block = run(first);
#pragma unroll
  for (int k = 1; k < block_length; ++k) block = Run::append(block, run(first + k * step));
  return block;
}

template <class Run>
State block_of(Run run, Index first, Index step, Index length) {
  if (length == block_length) return whole_block(run, first, step);
  State block = Reducer::identity();
  for (Index k = 0; k < length; ++k) block = Run::append(block, run(first + k * step));
  return block;
}

}  // namespace cw

kernel void reduce_columns(CW_REDUCE_PARAMETERS) {
  using namespace cw;
  const Thread self(plan.units, group, in_group);
  if (self.unit >= plan.units.count) return;
  constant Axis& across = plan.kept.axes[0];
  constant Axis& down = plan.reduced.axes[0];
  const Index tiles_across = (across.length - 1) / (batch * lanes) + 1;
  const Index bands = divide(plan.outputs, across);
  const Index left = self.unit % tiles_across * (batch * lanes);
  const Index band = self.unit / tiles_across % bands;
  const Index chunk = self.unit / tiles_across / bands;
  const Index strips = batch == 1 ? 1 : metal::min((across.length - left - 1) / lanes + 1, Index(batch));
  const Offsets start = locate(plan.units.start, plan.kept, 1, band);
  const Index first_column = left + self.lane;

  State totals[batch];
  for (Index k = 0; k < strips; ++k) totals[k] = Reducer::identity();
  const Index end = plan.is_merging ? 0 : metal::min((chunk + 1) * plan.chunk_length, plan.count);
  for (Index next = chunk * plan.chunk_length; next < end;) {
    const Index layer = divide(next, down);
    const Index row = next - layer * down.length;
    const Index length = metal::min3(down.length - row, end - next, Index(block_length));
    const Offsets top = locate(start, plan.reduced, 1, layer);
    for (Index k = 0; k < strips; ++k) {
      const Column run{{CW_ARRAYS values}, top, first_column + k * lanes, plan};
      if (run.column < across.length) totals[k] = Reducer::merge(totals[k], block_of(run, row, 1, length));
    }
    next += length;
  }

  for (Index k = 0; k < strips; ++k) {
    const Index column = first_column + k * lanes;
    if (column >= across.length) continue;
    const Index output = band * across.length + column;
    State total = totals[k];
    if (plan.is_merging) {
      for (Index part = 0; part < plan.chunks; ++part) {
        total = Reducer::merge(total, partials[part * plan.outputs + output].state);
      }
    }
    if (plan.is_merging || plan.chunks == 1) {
      out[along_lanes(start, across, column)[out_track]] = finished(total);
    } else {
      partials[chunk * plan.outputs + output].state = total;
    }
  }
}

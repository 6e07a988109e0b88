// A reduction whose lanes lie along a reduced axis. A unit is one chunk of one output.
#include "reduce.h"

namespace cw {

struct Row {
  static State append(State a, State b) { return Reducer::append(a, b); }
  State operator()(Index i) const { return state_at(elements, along_lanes(start, axis, i)); }

  Elements elements;
  Offsets start;
  constant Axis& axis;
};

template <class Run>
State add_run(State total, Run run, Index first, Index end, Index lane) {
  // A core reads faster from several places at once, so a block takes a piece of each quarter.
  constexpr int streams = 4;
  constexpr int piece = block_length / streams;
  const Index stream_length = (end - first) / (block_length * lanes) * (piece * lanes);
  // Short streams would run into each other's prefetches, so their pieces lie side by side.
  const bool is_long = stream_length >= 4096;
  const Index apart = is_long ? stream_length : piece * lanes;
  const Index step = is_long ? piece * lanes : block_length * lanes;
  const Index stop = first + (is_long ? 1 : streams) * stream_length;
  for (Index at = first; at < stop; at += step) {
    State block = run(at + lane);
#pragma unroll
    for (int k = 1; k < block_length; ++k) {
      block = Run::append(block, run(at + k / piece * apart + k % piece * lanes + lane));
    }
    total = Reducer::merge(total, block);
  }
  first += streams * stream_length;
  if (first == end) return total;
  State rest = Reducer::identity();
  for (; first < end; first += lanes) {
    if (first + lane < end) rest = Run::append(rest, run(first + lane));
  }
  return Reducer::merge(total, rest);
}

State across_lanes(State state) {
#pragma unroll
  for (int mask = lanes / 2; mask > 0; mask /= 2) state = Reducer::merge(state, from_partner(state, mask));
  return state;
}

}  // namespace cw

kernel void reduce_rows(CW_REDUCE_PARAMETERS) {
  using namespace cw;
  const Thread self(plan.units, group, in_group);
  if (self.unit >= plan.units.count) return;
  const Index output = self.unit % plan.outputs;
  const Index chunk = self.unit / plan.outputs;
  const Offsets start = locate(plan.units.start, plan.kept, 0, output);

  State total = Reducer::identity();
  if (plan.is_merging) {
    total = add_run(total, Partials{partials + output * plan.chunks}, 0, plan.chunks, self.lane);
  } else {
    constant Axis& axis = plan.reduced.axes[0];
    const Index end = metal::min((chunk + 1) * plan.chunk_length, plan.count);
    for (Index next = chunk * plan.chunk_length; next < end;) {
      const Index row = divide(next, axis);
      const Index first = next - row * axis.length;
      const Index length = metal::min(axis.length - first, end - next);
      const Row run{{CW_ARRAYS values}, locate(start, plan.reduced, 1, row), axis};
      total = add_run(total, run, first, first + length, self.lane);
      next += length;
    }
  }
  total = across_lanes(total);
  if (self.lane != 0) return;
  if (plan.is_merging || plan.chunks == 1) {
    out[start[out_track]] = finished(total);
  } else {
    partials[output * plan.chunks + chunk].state = total;
  }
}

// A reduction whose lanes lie along a reduced axis. A unit is one chunk of `batch` outputs that
// are far apart, as a core reads faster from several places at once.
#include "reduce.h"

namespace cw {

/// Rows that have the same length and steps.
struct Rows {
  static State append(State a, State b) { return Reducer::append(a, b); }
  State operator()(int k, Index i) const { return state_at(elements, along_lanes(starts[k], axis, i)); }

  Elements elements;
  constant Axis& axis;
  Offsets starts[batch];
};

struct Partials {
  static State append(State a, State b) { return Reducer::merge(a, b); }
  State operator()(int, Index i) const { return partials[i].state; }

  const device Partial* partials;
};

/// A state for each of a unit's outputs.
struct States {
  State of[batch];
};

#define CW_FOR_BATCH(k) _Pragma("unroll") for (int k = 0; k < batch; ++k)

States identities() {
  States states;
  CW_FOR_BATCH(k) states.of[k] = Reducer::identity();
  return states;
}

States merged(States a, States b) {
  CW_FOR_BATCH(k) a.of[k] = Reducer::merge(a.of[k], b.of[k]);
  return a;
}

template <class Run>
States appended(States states, Run run, Index i) {
  CW_FOR_BATCH(k) states.of[k] = Run::append(states.of[k], run(k, i));
  return states;
}

template <class Run>
States add_run(States totals, Run run, Index first, Index end, Index lane) {
  // A long row is four places by itself: a block takes a piece of each quarter.
  constexpr int streams = 4;
  constexpr int piece = block_length / streams;
  const Index stream_length = (end - first) / (block_length * lanes) * (piece * lanes);
  // Short streams would run into each other's prefetches, so their pieces lie side by side.
  const bool is_long = batch == 1 && stream_length >= 4096;
  const Index apart = is_long ? stream_length : piece * lanes;
  const Index step = is_long ? piece * lanes : block_length * lanes;
  const Index stop = first + (is_long ? 1 : streams) * stream_length;
  for (Index at = first; at < stop; at += step) {
    States blocks;
    CW_FOR_BATCH(k) blocks.of[k] = run(k, at + lane);
#pragma unroll
    for (int i = 1; i < block_length; ++i) {
      blocks = appended(blocks, run, at + i / piece * apart + i % piece * lanes + lane);
    }
    totals = merged(totals, blocks);
  }
  first += streams * stream_length;
  if (first == end) return totals;
  States rests = identities();
  for (; first < end; first += lanes) {
    if (first + lane < end) rests = appended(rests, run, first + lane);
  }
  return merged(totals, rests);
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
  const Index tiles = (plan.outputs - 1) / batch + 1;
  const Index output = self.unit % tiles;
  const Index chunk = self.unit / tiles;
  Offsets starts[batch];
  CW_FOR_BATCH(k) {
    starts[k] = locate(plan.units.start, plan.kept, 0, metal::min(output + k * tiles, plan.outputs - 1));
  }

  // Only a batch of one has several chunks.
  States totals = identities();
  if (batch == 1 && plan.is_merging) {
    totals = add_run(totals, Partials{partials + output * plan.chunks}, 0, plan.chunks, self.lane);
  } else {
    constant Axis& axis = plan.reduced.axes[0];
    const Index end = metal::min((chunk + 1) * plan.chunk_length, plan.count);
    for (Index next = chunk * plan.chunk_length; next < end;) {
      const Index row = divide(next, axis);
      const Index first = next - row * axis.length;
      const Index length = metal::min(axis.length - first, end - next);
      Rows run{{CW_ARRAYS values}, axis, {}};
      CW_FOR_BATCH(k) run.starts[k] = locate(starts[k], plan.reduced, 1, row);
      totals = add_run(totals, run, first, first + length, self.lane);
      next += length;
    }
  }
  CW_FOR_BATCH(k) {
    const State total = across_lanes(totals.of[k]);
    if (self.lane != 0 || output + k * tiles >= plan.outputs) continue;
    if (plan.is_merging || plan.chunks == 1) {
      out[starts[k][out_track]] = finished(total);
    } else {
      partials[output * plan.chunks + chunk].state = total;
    }
  }
}

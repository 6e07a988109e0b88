// What the two reduction kernels share.
//
// The elements of one output are split into `chunks`. If there are several, the kernel runs twice:
// it stores each chunk's state in `partials`, and then merges those.
#pragma once

#include "reducers.h"

namespace cw {

using Reducer = CW_REDUCER<Accumulator>;
using State = Reducer::State;

constexpr constant int position_track = track_count - 2;
constexpr constant int block_length = 8;

/// To the host it is only bytes.
struct Partial {
  State state;
};

struct ReducePlan {
  Units units;
  Walk kept;
  Walk reduced;
  Index outputs;
  Index count;  // Of the elements of one output.
  Index chunks;
  Index chunk_length;
  Index is_merging;
};

State state_at(Elements elements, Offsets at) {
  // For `any` and `all`, and to keep bytes for bools, which lanes cannot exchange.
  using Seen = metal::conditional_t<metal::is_same_v<Reduced, bool>, bool, Result>;
  return Reducer::of(convert<Accumulator>(convert<Seen>(elements(at))), at[position_track]);
}

Out finished(State state) { return convert<Out>(convert<Reduced>(Reducer::result(state))); }

}  // namespace cw

#define CW_REDUCE_PARAMETERS                                             \
  CW_ARRAY_PARAMETERS device cw::Out *out, device cw::Partial *partials, \
      constant cw::Values &values, constant cw::ReducePlan &plan, CW_POSITION_PARAMETERS

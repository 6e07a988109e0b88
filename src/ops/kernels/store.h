#pragma once

namespace cw {

/// Stores a thread's elements from `first` on: a batch, or those before `end`.
/// `place.offsets(i)` finds element i, and `place.element(offsets)` computes it.
template <class Place>
void store_batch(Place place, device Out* out, Index first, Index end) {
  if (batch > 1 && first + (batch - 1) * lanes < end) {
    // `out` may be an input, so only loads that come before every store are in flight together.
    Offsets at[batch];
    Out results[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      at[k] = place.offsets(first + k * lanes);
      results[k] = convert<Out>(place.element(at[k]));
    }
#pragma unroll
    for (int k = 0; k < batch; ++k) out[at[k][out_track]] = results[k];
    return;
  }
  for (int k = 0; k < batch; ++k) {
    if (first + k * lanes >= end) break;
    const Offsets at = place.offsets(first + k * lanes);
    out[at[out_track]] = convert<Out>(place.element(at));
  }
}

/// The elements along one axis.
struct Row {
  Offsets offsets(Index i) const { return along_lanes(start, axis, i); }
  Result element(Offsets at) const { return elements(at); }

  Elements elements;
  Offsets start;
  constant Axis& axis;
};

}  // namespace cw

// Plain updates of memory that one warp has to itself. All its lanes call these functions together.
#pragma once

#include "scatter_combine.h"

// An update is a row's offset in bytes, and an item: the value, or the row of x that holds them.
#if WIDTH == 1
typedef Sum Item;
#else
typedef uint Item;
#endif

struct Target {
  device Sum* sums;
  device const Value* x;
  constant Job& job;
  uint lane;

  device Sum* row_at(Offset offset) const { return (device Sum*)((device char*)sums + offset); }

  /// Narrow rows are the first lane's work.
  bool needs_this_lane() const { return (WIDTH != 0 && WIDTH < 4) ? lane == 0 : true; }

#if WIDTH == 1
  void update(Offset offset, Item value) const {
    *row_at(offset) = combine(*row_at(offset), value);
  }
#else
  void update_column(Offset offset, Item i, uint column) const {
    device Sum& sum = row_at(offset)[column * (Y_COLUMN == ANY_STEP ? job.y.column : Y_COLUMN)];
    sum = combine(sum, value_at(x, job, i, column));
  }

  // TAIL is the width modulo a warp. As a constant, it spares a CPU its slow masked stores.
  void update(Offset offset, Item i) const {
    const uint whole = width_of(job) - TAIL;
    for (uint first = 0; first < whole; first += warp_lanes) update_column(offset, i, first + lane);
    if (lane < TAIL / 4 * 4) update_column(offset, i, whole + lane);
    if (TAIL % 4 != 0 && lane == 0) {
      for (uint k = TAIL / 4 * 4; k < TAIL; ++k) update_column(offset, i, whole + k);
    }
  }
#endif
};

inline void sync_lanes() { simdgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device); }

enum : uint {
  ring_warps = 8,
  ring_lanes = ring_warps * warp_lanes,
  waiting_warps = PREFETCHES ? 4 : 2,
};

struct Ring {
  Offset offsets[ring_lanes];
  Item items[ring_lanes];
  uint masks[ring_warps];
};

/// Updates wait in group memory while their rows are fetched, and are then made in their order.
/// They go two warps at a time, since a CPU mispredicts the end of each loop over a mask's bits.
struct Updates {
  Target target;
  threadgroup Ring& ring;

  void start() const {
    if (target.lane < ring_warps) ring.masks[target.lane] = 0;
    sync_lanes();
  }

  void give(uint warp, Offset offset, Item item) const {
    ring.offsets[warp % ring_warps * warp_lanes + target.lane] = offset;
    ring.items[warp % ring_warps * warp_lanes + target.lane] = item;
  }

  /// Says which lanes of the warp have given an update.
  void select(uint warp, uint lanes) const {
    if (target.lane == 0) ring.masks[warp % ring_warps] = lanes;
  }

  /// Follows `select` for the two warps from `warp` on. The rows of `distant` lanes are prefetched.
  void advance(uint warp, ulong distant) const {
    sync_lanes();
    for (; PREFETCHES && distant != 0; distant &= distant - 1) {
      prefetch(target.row_at(ring.offsets[place_of(warp, distant)]));
    }
    if (target.needs_this_lane()) make_pair(warp - waiting_warps);
    sync_lanes();
  }

  /// All lanes give the same update, which goes ahead of those that wait.
  void make_now(Offset offset, Item item) const {
    if (target.needs_this_lane()) target.update(offset, item);
    sync_lanes();
  }

 private:
  static uint place_of(uint warp, ulong lanes) {
    return (warp * warp_lanes + uint(ctz(lanes))) % ring_lanes;
  }

  void make_at(uint place) const { target.update(ring.offsets[place], ring.items[place]); }

  void make_pair(uint warp) const {
    ulong lanes = ring.masks[warp % ring_warps] | ulong(ring.masks[warp % ring_warps | 1])
                                                      << warp_lanes;
    if (WIDTH == 1 && lanes == ~0ul) {
      // Counted in this way, the places are seen to be within the ring, and need no guards.
      for (uint eighths = 0xFF; eighths != 0; eighths &= eighths - 1) {
        const uint first = (warp * warp_lanes + ctz(eighths) * 8) % ring_lanes;
        for (uint k = 0; k < 8; ++k) make_at(first + k);
      }
    } else {
      for (; lanes != 0; lanes &= lanes - 1) make_at(place_of(warp, lanes));
    }
  }
};

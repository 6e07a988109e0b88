// Scatter without atomics. A group is one warp, and has memory that no other group writes:
//   TABLES    it takes a part of the indices, and updates a table of its own
//   OWNERS    it reads all the indices, and updates the rows of y that it owns
//   BUCKETS   it takes the indices of one bucket of rows, which have been put side by side
//   SORTED    it takes a part of indices that are sorted, which ends where a run of them does
// What it does to a row depends on the data alone, and not on which other rows it owns.
#include "scatter_updates.h"

#define TABLES 0
#define OWNERS 1
#define BUCKETS 2
#define SORTED 3

enum : uint {
  stretch = 64,  // Warps between two looks for a hot bin.
  min_hot_lanes = 10,
  near_bins = 128,
  cached_bins = 1 << 16,
};

struct Part {
  constant Job& job;
  uint number;
  uint arc = ~0u / job.parts;
  uint last_place = number + 1 == job.parts ? ~0u - number * arc : arc - 1;

  // Owners take turns along y, about eight times in each doubling of the bin. So each has a share
  // of the first bins, which are often the commonest, and the later ones come in long stretches.
  // No two share a cache line.
  bool owns(uint bin) const {
    const uint line = (bin + job.line_offset) >> job.shift;
    const uint place = as_type<uint>(float(int(line))) * 4412;
    return MODE != OWNERS || place - number * arc <= last_place;
  }

  Offset offset_of(uint bin) const {
    const long table = MODE == TABLES ? long(number) * job.table_size : 0;
    return Offset((table + in_y(job, bin, 0)) * long(sizeof(Sum)));
  }
};

#if WIDTH == 1
// Updates of one bin wait for each other. So each lane sums the values of the bin that most lanes
// name, which follows the data: it is the current run, if the indices are sorted.
struct HotBin {
  uint bin;
  Sum sum;

  /// Whether this warp of indices, and so perhaps the next ones, has a hot bin.
  static bool is_likely(uint own) {
    uint most = 0;
    for (uint lane = 1; lane < warp_lanes; lane += 10) {
      most = max(most, popcount(lanes_where(own == simd_shuffle(own, ushort(lane)))));
    }
    return most >= min_hot_lanes;
  }

  /// Returns the lanes that it took. It moves on to the bin of the last four, if they agree.
  uint follow(uint own, Sum value, Part part, Updates updates) {
    uint taken = take(own, value);
    if (taken != ~0u) {
      const uint latest = simd_shuffle(own, warp_lanes - 1);
      if ((lanes_where(own == latest) & ~taken) >> 28 == 15) {
        flush(part, updates);
        bin = latest;
        taken |= take(own, value);
      }
    }
    return taken;
  }

  void flush(Part part, Updates updates) {
    const Sum total = combine_lanes(sum, updates.target.lane);
    if (bin < part.job.window && part.owns(bin)) updates.make_now(part.offset_of(bin), total);
    sum = IDENTITY;
  }

 private:
  uint take(uint own, Sum value) {
    sum = own == bin ? combine(sum, value) : sum;
    return lanes_where(own == bin);
  }
};
#endif

inline Item item_at(device const Value* x, constant Job& job, uint i) {
#if WIDTH == 1
  return value_at(x, job, i, 0);
#else
  return i;
#endif
}

/// The lanes whose rows would miss the cache. Those of sorted indices are fetched as a stream. The
/// first bins are either rare among the indices, or so common that they are in the cache.
inline uint distant_lanes(uint bin, Part part, Target target) {
  const uint first = simd_shuffle(bin, 0);
  if (first >= cached_bins && simd_shuffle(bin, warp_lanes - 1) - first - 1 < near_bins) {
    prefetch_stream(target.row_at(part.offset_of(first)));
    return 0;
  }
  return lanes_where(bin >= cached_bins);
}

#if WIDTH == 1
/// Rows that are in the cache, or in order, need not wait. This takes a ring's worth of indices at
/// a time for as long as they are plain, and no bin is hot. Returns where it stopped.
inline uint update_at_once(device const Index* refs, Part part, Updates updates, uint begin,
                           uint end, uint plain_bins) {
  const Target target = updates.target;
  constant Job& job = part.job;
  for (uint bin = 0; MODE == BUCKETS && bin < 1u << job.shift; bin += 64 / sizeof(Sum)) {
    prefetch(target.row_at(part.offset_of((part.number << job.shift) + bin)));
  }
  for (uint done = 0; end - begin >= ring_lanes; begin += ring_lanes, done += ring_warps) {
    if (done % stretch == 0 && HotBin::is_likely(bin_at(refs, job, begin + target.lane))) break;
    Position greatest = 0;
    for (uint warp = 0; warp < ring_warps; ++warp) {
      const uint start = begin + warp * warp_lanes;
      const Position index = Position(refs[in_refs(job, start + target.lane)]);
      greatest = max(greatest, index);
      updates.ring.offsets[warp * warp_lanes + target.lane] = part.offset_of(uint(index));
    }
    if (simd_any(greatest >= plain_bins)) break;
    sync_lanes();
    if (target.lane == 0) {
      for (uint first = 0; first < ring_lanes; first += 16) {
        // In one burst, these would wait for each other, and the updates for them.
        prefetch_stream<16, 1024>(target.x + in_x(job, begin + first, 0));
        prefetch_stream<16, 2048>(refs + in_refs(job, begin + first));
#pragma unroll
        for (uint k = 0; k < 16; ++k) {
          const uint at = first + k;
          if (MODE == BUCKETS) prefetch(target.row_at(updates.ring.offsets[(at + 32) % ring_lanes]));
          target.update(updates.ring.offsets[at], value_at(target.x, job, begin + at, 0));
        }
      }
    }
    sync_lanes();
  }
  return begin;
}
#endif

inline uint start_of_part(device const Index* refs, constant Job& job, uint number) {
  uint low = min(number * job.part_size, job.count);
  if (low == 0) return 0;
  const Position run = position_at(refs, job, low - 1);
  for (uint high = job.count; low < high;) {
    const uint middle = (low + high) / 2;
    position_at(refs, job, middle) == run ? low = middle + 1 : high = middle;
  }
  return low;
}

// For TABLES, `extra` is set if an index is outside the window. For BUCKETS it has their starts.
kernel void run(device Sum* sums, device const Index* refs, device const Value* x,
                device uint* extra, constant Job& job, uint number [[threadgroup_position_in_grid]],
                uint lane [[thread_index_in_simdgroup]]) {
  threadgroup Ring ring;
  const Updates updates{{sums, x, job, lane}, ring};
  updates.start();
  const Part part{job, number};

#if MODE == TABLES
  uint begin = min(number * job.part_size, job.count);
  const uint end = min(begin + job.part_size, job.count);
  for (uint first = 0; first < job.table_size; first += warp_lanes) {
    sums[ulong(number) * job.table_size + first + lane] = IDENTITY;
  }
  sync_lanes();
#elif MODE == SORTED
  uint begin = start_of_part(refs, job, number);
  const uint end = max(begin, start_of_part(refs, job, number + 1));
#elif MODE == OWNERS
  uint begin = 0;
  const uint end = job.count;
#else
  uint begin = extra[number];
  const uint end = extra[number + 1];
#endif

#if WIDTH == 1
  HotBin hot{~0u, IDENTITY};
#endif
  bool is_skewed = false;
  const uint plain_bins = job.first_bin == 0 ? job.window : 0;  // These indices are their bins.
#if WIDTH == 1 && ON_CPU && MODE != OWNERS && (MODE == SORTED || !PREFETCHES)
  begin = update_at_once(refs, part, updates, begin, end, plain_bins);
#endif
  const uint warps = (end - begin) / warp_lanes & ~1u;
  for (uint pair = 0; pair < warps + waiting_warps; pair += 2) {
#if WIDTH == 1
    if (pair % stretch == 0 && pair < warps) {
      is_skewed = HotBin::is_likely(bin_at(refs, job, begin + pair * warp_lanes + lane));
    }
#endif
    ulong distant = 0;
    for (uint warp = pair; warp < min(pair + 2, warps); ++warp) {
      const uint start = begin + warp * warp_lanes;
      prefetch_stream(refs + in_refs(job, start));
      const Position index = Position(refs[in_refs(job, start + lane)]);
      uint bin = uint(index);
      uint lanes = ~0u;
      if (simd_any(index >= plain_bins)) {
        bin = bin_at(refs, job, start + lane);
        lanes = lanes_where(bin < job.window);
        if (MODE == TABLES && lanes != ~0u) set_flag(extra);
      }
      if (MODE == OWNERS) lanes &= lanes_where(part.owns(bin));
      if (lanes != 0 || is_skewed) {
        if (WIDTH == 1) prefetch_stream(x + in_x(job, start, 0));
        const Item item = item_at(x, job, start + lane);
#if WIDTH == 1
        if (is_skewed) lanes &= ~hot.follow(bin, item, part, updates);
#endif
        updates.give(warp, part.offset_of(bin), item);
        const uint own = PREFETCHES ? lanes & distant_lanes(bin, part, updates.target) : 0;
        distant |= ulong(own) << warp % 2 * warp_lanes;
      }
      updates.select(warp, lanes);
    }
    updates.advance(pair, distant);
  }
#if WIDTH == 1
  hot.flush(part, updates);
#endif
  for (uint i = begin + warps * warp_lanes; i < end; ++i) {
    const uint bin = bin_at(refs, job, i);
    if (MODE == TABLES && bin >= job.window) set_flag(extra);
    if (bin < job.window && part.owns(bin)) {
      updates.make_now(part.offset_of(bin), item_at(x, job, i));
    }
  }
}

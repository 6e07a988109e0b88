// A map over several axes. A unit is a tile of the innermost two or, if rows are too short to fill
// a warp, a stretch of elements that runs on from row to row.
#include "store.h"

struct Plan {
  cw::Units units;
  cw::Walk walk;
  cw::Index size;
  cw::Index tile_width;
  cw::Index tile_height;  // 0 for stretches.
  cw::Index tiles_across;
  cw::Index tiles_down;
};

namespace cw {

struct AcrossRows {
  Offsets offsets(Index i) const {
    Offsets at = locate(plan.units.start, plan.walk, 0, i);
#pragma unroll
    for (int track = 0; track < track_count; ++track) {
      if (track < 64 && (dense_tracks >> track & 1) != 0) at.of[track] = plan.units.start[track] + i;
    }
    return at;
  }
  Result element(Offsets at) const { return elements.compute(at, false); }

  Elements elements;
  constant Plan& plan;
};

template <class Place>
void store_range(Place place, device Out* out, Index first, Index end, Index lane) {
  for (; first < end; first += batch * lanes) store_batch(place, out, first + lane, end);
}

}  // namespace cw

kernel void map_tiles(CW_ARRAY_PARAMETERS device cw::Out* out, constant cw::Values& values,
                      constant Plan& plan, CW_POSITION_PARAMETERS) {
  using namespace cw;
  const Thread self(plan.units, group, in_group);
  if (self.unit >= plan.units.count) return;
  const Elements elements{CW_ARRAYS values};
  if (plan.tile_height == 0) {
    const Index first = self.unit * plan.tile_width;
    const Index end = metal::min(first + plan.tile_width, plan.size);
    return store_range(AcrossRows{elements, plan}, out, first, end, self.lane);
  }
  constant Axis& across = plan.walk.axes[0];
  constant Axis& down = plan.walk.axes[1];
  const Index band = self.unit / plan.tiles_across;
  const Index left = self.unit % plan.tiles_across * plan.tile_width;
  const Index right = metal::min(left + plan.tile_width, across.length);
  const Index top = band % plan.tiles_down * plan.tile_height;
  const Index bottom = metal::min(top + plan.tile_height, down.length);
  const Offsets corner = locate(plan.units.start, plan.walk, 2, band / plan.tiles_down);
  for (Index row = top; row < bottom; ++row) {
    store_range(Row{elements, advance(corner, down, row), across}, out, left, right, self.lane);
  }
}

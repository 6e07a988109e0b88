// Finding elements. fusion/walk.hpp is the other end.
//
// A kernel gives each warp one *unit* of work, and has `warps` of them in a group. A thread works
// on `batch` elements together.
#pragma once

namespace cw {

constexpr constant int lanes = 32;
constexpr constant int out_track = track_count - 1;

/// A number for each track.
struct Offsets {
  Index operator[](int track) const { return of[track]; }
  Index operator[](int track) const constant { return of[track]; }

  Index of[track_count];
};

struct Axis {
  Index length;
  Index multiplier;
  Index shift;
  Offsets strides;
};

struct Walk {
  Index rank;
  Axis axes[axis_capacity];  // The innermost first.
};

/// The start of every plan.
struct Units {
  Index first;
  Index count;
  Offsets start;
};

struct Thread {
  Thread(constant Units& units, uint group, uint in_group)
      : unit(units.first + Index(group) * warps + (warps == 1 ? 0 : Index(in_group / lanes))),
        lane(warps == 1 ? in_group : in_group % lanes) {}

  Index unit;
  Index lane;
};

#define CW_POSITION_PARAMETERS \
  uint group [[threadgroup_position_in_grid]], uint in_group [[thread_index_in_threadgroup]]

Index divide(Index index, constant Axis& axis) {
  if (sizeof(Index) > 4) return index / axis.length;
  return (metal::mulhi(uint(index), uint(axis.multiplier)) + uint(index)) >> axis.shift;
}

Offsets advance(Offsets at, constant Axis& axis, Index steps) {
#pragma unroll
  for (int track = 0; track < track_count; ++track) at.of[track] += steps * axis.strides[track];
  return at;
}

/// Moves by `index` elements through the axes from `first_axis` on.
Offsets locate(Offsets at, constant Walk& walk, int first_axis, Index index) {
  for (int axis = first_axis; axis < walk.rank - 1; ++axis) {
    const Index rest = divide(index, walk.axes[axis]);
    at = advance(at, walk.axes[axis], index - rest * walk.axes[axis].length);
    index = rest;
  }
  return advance(at, walk.axes[walk.rank - 1], index);
}

}  // namespace cw

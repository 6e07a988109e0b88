// An array that `index_map`'s expression reads at any index.
#pragma once

#include "edges.h"

namespace cw {

enum class Edge { clamp, zero, wrap, mirror };

struct Bounds {
  bool hold(Index index) const constant { return (index >= low) & (index < high); }

  Index low;
  Index high;
};

struct Dimension {
  Index length;
  Index stride;
};

template <int Rank>
struct Layout {
  Index start;
  Dimension axes[Rank];
};
template <>
struct Layout<0> {
  Index start;
};

template <class Stored, class T, int Rank, bool HasUnitStep, Edge Rule>
struct Reader {
  template <class... Indices>
  static constexpr constant bool indices_are_integers = (is_integer<Indices> && ...);

  template <class... Indices, metal::enable_if_t<indices_are_integers<Indices...>, int> = 0>
  T operator()(Indices... indices) const {
    if constexpr (Rank == 0) {
      return convert<T>(data[0]);
    } else {
      using Wide = metal::conditional_t<((sizeof(Indices) > 4) || ...), long, Index>;
      return read<Wide>({Wide(indices)...});
    }
  }

  template <class... Indices, metal::enable_if_t<indices_are_integers<Indices...>, int> = 0>
  T operator[](Indices... indices) const {
    return (*this)(indices...);
  }

  /// A negative axis counts from the last. One that the array lacks has length 1.
  Index shape(int axis) const {
    if (axis < 0) axis += Rank;
    if constexpr (Rank > 0) {
      if (is_inside(axis, Rank)) return layout->axes[axis].length;
    }
    return 1;
  }

  template <class Wide>
  T read(metal::array<Wide, Rank> indices) const {
    if (is_interior) return load(indices);
    if (Rule != Edge::clamp) {
      bool is_within = true;
#pragma unroll
      for (int axis = 0; axis < Rank; ++axis)
        is_within &= is_inside(indices[axis], Wide(shape(axis)));
      if (is_within) return load(indices);
      if (Rule == Edge::zero) return T(0);
    }
#pragma unroll
    for (int axis = 0; axis < Rank; ++axis) {
      const Wide index = indices[axis];
      const Wide length = shape(axis);
      indices[axis] = Rule == Edge::clamp  ? clamp_index(index, length)
                      : Rule == Edge::wrap ? wrap_index(index, length)
                                           : mirror_index(index, length);
    }
    return load(indices);
  }

  template <class Wide>
  T load(metal::array<Wide, Rank> indices) const {
    Index offset = layout->start;
#pragma unroll
    for (int axis = 0; axis < Rank; ++axis) {
      offset +=
          Index(indices[axis]) * (HasUnitStep && axis == Rank - 1 ? 1 : layout->axes[axis].stride);
    }
    return convert<T>(data[offset]);
  }

  const device Stored* data;
  constant Layout<Rank>* layout;
  bool is_interior;  // Every read is known to be inside.
};

template <int Rank>
struct Window {
  Index origin[Rank];
  Index whole[Rank];
};

/// Reads by the indices of a whole array, of which it has a window with the edges filled in.
template <class Stored, class T, int Rank, bool HasUnitStep, bool MayLeave>
struct WindowReader {
  template <class... Indices>
  T operator()(Indices... given) const {
    using Wide = metal::conditional_t<((sizeof(Indices) > 4) || ...), long, Index>;
    metal::array<Wide, Rank> indices{Wide(given)...};
    bool is_within = true;
#pragma unroll
    for (int axis = 0; axis < Rank; ++axis) {
      indices[axis] -= window->origin[axis];
      is_within &= is_inside(indices[axis], Wide(own.shape(axis)));
    }
#ifdef __CROSSWARP__
    if (MayLeave && !is_within) {
      __cw_fail("index_map read a Dask array beyond its block's overlap; pass a larger overlap=");
    }
#else
    static_assert(
        !MayLeave && sizeof(Wide) > 0,
        "Apple's GPUs cannot report a read beyond a Dask block's overlap; index the array "
        "by constant offsets, or use device='cpu'");
#endif
    return own.load(indices);
  }

  template <class... Indices>
  T operator[](Indices... indices) const {
    return (*this)(indices...);
  }

  Index shape(int axis) const {
    if (axis < 0) axis += Rank;
    return is_inside(axis, Rank) ? window->whole[axis] : 1;
  }

  Reader<Stored, T, Rank, HasUnitStep, Edge::clamp> own;
  constant Window<Rank>* window;
};

}  // namespace cw

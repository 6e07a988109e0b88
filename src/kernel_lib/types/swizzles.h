// Swizzles, such as `v.zyx`, as properties of one base class that all vectors share.
#pragma once

#include <metal_type_traits>

namespace metal {

template <int... Lane, class T, int N>
constexpr vec<T, sizeof...(Lane)> __cw_read_lanes(const packed_vec<T, N>& from) {
  static_assert(((Lane < N) && ...), "the swizzle names a component that this vector lacks");
  return vec<T, sizeof...(Lane)>(from[Lane]...);
}

template <int... Lane, class T, int N>
constexpr void __cw_write_lanes(packed_vec<T, N>& to,
                                type_identity_t<vec<T, sizeof...(Lane)>> from) {
  static_assert(((Lane < N) && ...), "the swizzle names a component that this vector lacks");
  static_assert(((1 << Lane) + ...) == ((1 << Lane) | ...),
                "a swizzle that repeats a component cannot be assigned to");
  int next = 0;
  ((to[Lane] = from[next++]), ...);
}

// A swizzle reads as a constant, so that `v.xy.x = 1` is an error and not a lost write.
#define __CW_SWIZZLE(xyzw, rgba, ...)                                          \
  __declspec(property(get = __get_##xyzw, put = __set_##xyzw)) int xyzw, rgba; \
  constexpr const auto __get_##xyzw(this const auto& self) {                   \
    return __cw_read_lanes<__VA_ARGS__>(self);                                 \
  }                                                                            \
  constexpr void __set_##xyzw(this auto& self, auto value) {                   \
    __cw_write_lanes<__VA_ARGS__>(self, value);                                \
  }

// Each level adds one component; a macro cannot call itself.
#define __CW_SWIZZLES_4(p, c, ...)         \
  __CW_SWIZZLE(p, c, __VA_ARGS__)          \
  __CW_SWIZZLE(p##x, c##r, __VA_ARGS__, 0) \
  __CW_SWIZZLE(p##y, c##g, __VA_ARGS__, 1) \
  __CW_SWIZZLE(p##z, c##b, __VA_ARGS__, 2) \
  __CW_SWIZZLE(p##w, c##a, __VA_ARGS__, 3)
#define __CW_SWIZZLES_3(p, c, ...)            \
  __CW_SWIZZLE(p, c, __VA_ARGS__)             \
  __CW_SWIZZLES_4(p##x, c##r, __VA_ARGS__, 0) \
  __CW_SWIZZLES_4(p##y, c##g, __VA_ARGS__, 1) \
  __CW_SWIZZLES_4(p##z, c##b, __VA_ARGS__, 2) \
  __CW_SWIZZLES_4(p##w, c##a, __VA_ARGS__, 3)
#define __CW_SWIZZLES(p, c, lane)                                           \
  __declspec(property(get = __get_##p, put = __set_##p)) int c;             \
  constexpr auto& __get_##p(this auto&& self) { return self.p; }            \
  constexpr void __set_##p(this auto& self, auto value) { self.p = value; } \
  __CW_SWIZZLES_3(p##x, c##r, lane, 0)                                      \
  __CW_SWIZZLES_3(p##y, c##g, lane, 1)                                      \
  __CW_SWIZZLES_3(p##z, c##b, lane, 2)                                      \
  __CW_SWIZZLES_3(p##w, c##a, lane, 3)

struct __cw_swizzles {
  __CW_SWIZZLES(x, r, 0)
  __CW_SWIZZLES(y, g, 1)
  __CW_SWIZZLES(z, b, 2)
  __CW_SWIZZLES(w, a, 3)
};

#undef __CW_SWIZZLES
#undef __CW_SWIZZLES_3
#undef __CW_SWIZZLES_4
#undef __CW_SWIZZLE

}  // namespace metal

// Vectors are classes, because Clang's own vectors cannot be constructed or converted as Metal's
// are. A `vec` is a `packed_vec` with the alignment of its whole size.
#pragma once

#include <types/swizzles.h>
#include <types/vector_operators.h>

#include <metal_initializer_list>
#include <metal_type_traits>

namespace metal {

template <class T, int N>
struct __cw_components : __cw_swizzles, __cw_operators {
  T __components[N];
};
template <class T>
struct __cw_components<T, 2> : __cw_swizzles, __cw_operators {
  T x, y;
};
template <class T>
struct __cw_components<T, 3> : __cw_swizzles, __cw_operators {
  T x, y, z;
};
template <class T>
struct __cw_components<T, 4> : __cw_swizzles, __cw_operators {
  T x, y, z, w;
};

#define __CW_SPLAT(i, value) i((*this)) = value
#define __CW_TAKE(i, values) i((*this)) = next < count ? values[next++] : T(0)
#define __CW_CONVERT(i, from) i((*this)) = __cw_convert<T>(i(from))

// Never defined: a list's length is no constant, so the error must come from a call that remains.
void too_many_values_for_this_vector();

template <class T, int N>
struct packed_vec : __cw_components<T, N> {
  static_assert(__is_arithmetic(T), "a vector's components must be numbers or bools");

  packed_vec() = default;
  constexpr packed_vec(T value) { __CW_EACH(__CW_SPLAT, value) }

  /// Components that the braces leave out are zero.
  constexpr packed_vec(initializer_list<T> list) {
    const T* values = list.begin();
    const size_t count = list.size();
    if (count > N) too_many_values_for_this_vector();
    int next = 0;
    __CW_EACH(__CW_TAKE, values)
  }

  template <class U>
  constexpr explicit packed_vec(const packed_vec<U, N>& from) {
    __CW_EACH(__CW_CONVERT, from)
  }

  template <class... Parts>
    requires(sizeof...(Parts) > 1)
  constexpr packed_vec(Parts... parts) {
    static_assert((__cw_shape<Parts>::components + ...) == N,
                  "a vector's constructor needs exactly one value for each component");
    if constexpr (sizeof...(Parts) == N && N <= 4) {
      __assign(__cw_convert<T>(parts)...);
    } else {
      int next = 0;
      (__append(next, parts), ...);
    }
  }

  template <class Self>
  constexpr auto& operator[](this Self&& self, long index) {
    if constexpr (N >= 2 && N <= 4) {
      if consteval {
        if constexpr (N >= 3)
          if (index == 2) return self.z;
        if constexpr (N == 4)
          if (index == 3) return self.w;
        if (index == 1) return self.y;
      }
      return (&self.x)[index];
    } else {
      return self.__components[index];
    }
  }

 private:
  constexpr void __assign(T x, T y, T z = T(), T w = T()) {
    this->x = x;
    this->y = y;
    if constexpr (N >= 3) this->z = z;
    if constexpr (N == 4) this->w = w;
  }

  template <class Part>
  constexpr void __append(int& next, Part part) {
    constexpr int count = __cw_shape<Part>::components;
    if constexpr (!__cw_shape<Part>::is_vector) {
      (*this)[next++] = __cw_convert<T>(part);
    } else if constexpr (count >= 2 && count <= 4) {
      __append(next, part.x);
      __append(next, part.y);
      if constexpr (count >= 3) __append(next, part.z);
      if constexpr (count == 4) __append(next, part.w);
    } else {
      for (int index = 0; index < count; ++index) __append(next, part[index]);
    }
  }
};

template <class T, int N>
struct alignas(sizeof(T) << (31 - __builtin_clz(2 * N - 1))) vec : packed_vec<T, N> {
  vec() = default;
  constexpr vec(T value) : packed_vec<T, N>(value) {}
  constexpr vec(initializer_list<T> list) : packed_vec<T, N>(list) {}
  constexpr vec(const packed_vec<T, N>& from) : packed_vec<T, N>(from) {}

  template <class U>
  constexpr explicit vec(const packed_vec<U, N>& from) : packed_vec<T, N>(from) {}

  template <class... Parts>
    requires(sizeof...(Parts) > 1)
  constexpr vec(Parts... parts) : packed_vec<T, N>(parts...) {}
};

#undef __CW_CONVERT
#undef __CW_TAKE
#undef __CW_SPLAT

}  // namespace metal

#define __CW_VECTOR_NAME(T, N)                   \
  typedef metal::vec<T, N> T##N;                 \
  typedef metal::packed_vec<T, N> packed_##T##N; \
  namespace metal {                              \
  using ::packed_##T##N;                         \
  using ::T##N;                                  \
  }
#define __CW_VECTOR_NAMES(T) __CW_VECTOR_NAME(T, 2) __CW_VECTOR_NAME(T, 3) __CW_VECTOR_NAME(T, 4)

__CW_VECTOR_NAMES(bool)
__CW_VECTOR_NAMES(char)
__CW_VECTOR_NAMES(uchar)
__CW_VECTOR_NAMES(short)
__CW_VECTOR_NAMES(ushort)
__CW_VECTOR_NAMES(int)
__CW_VECTOR_NAMES(uint)
__CW_VECTOR_NAMES(long)
__CW_VECTOR_NAMES(ulong)
__CW_VECTOR_NAMES(half)
__CW_VECTOR_NAMES(bfloat)
__CW_VECTOR_NAMES(float)
#undef __CW_VECTOR_NAMES
#undef __CW_VECTOR_NAME

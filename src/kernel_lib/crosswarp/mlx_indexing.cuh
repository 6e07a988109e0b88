// The part of mlx_prelude.cuh that finds, reads and writes elements.
#pragma once

namespace mlx::core::cu {

/// The offset of the element that comes `index`th in row-major order.
template <class Offset = int64_t>
__device__ Offset elem_to_loc(Offset index, const int* shape, const int64_t* strides, int ndim) {
  Offset offset = 0;
  for (int axis = ndim; axis-- > 0; index /= shape[axis]) {
    offset += index % shape[axis] * Offset(strides[axis]);
  }
  return offset;
}

/// The same for two or three arrays of one shape.
template <class Offset = int64_t>
__device__ auto elem_to_loc(Offset index, const int* shape, const int64_t* first,
                            const int64_t* second, int ndim) {
  return cuda::std::make_tuple(elem_to_loc(index, shape, first, ndim),
                               elem_to_loc(index, shape, second, ndim));
}
template <class Offset = int64_t>
__device__ auto elem_to_loc(Offset index, const int* shape, const int64_t* first,
                            const int64_t* second, const int64_t* third, int ndim) {
  const auto [a, b] = elem_to_loc(index, shape, first, second, ndim);
  return cuda::std::make_tuple(a, b, elem_to_loc(index, shape, third, ndim));
}

template <int ndim, class Offset = int64_t, class... Pointers>
__device__ auto elem_to_loc_nd(Offset index, const int* shape, Pointers... strides) {
  return elem_to_loc(index, shape, strides..., ndim);
}

template <class T, int count>
struct alignas(sizeof(T) * count) AlignedVector {
  __device__ T& operator[](int lane) { return val[lane]; }
  __device__ T operator[](int lane) const { return val[lane]; }

  T val[count];
};

template <int count, class T>
__device__ bool is_aligned(T* pointer) {
  return reinterpret_cast<uintptr_t>(pointer) % (sizeof(T) * count) == 0;
}

// Below, `at` counts vectors, and `size` and `stride` count elements.

template <int count, class T>
__device__ AlignedVector<T, count> unsafe_load_vector(const T* from, uint32_t at) {
  return reinterpret_cast<const AlignedVector<T, count>*>(from)[at];
}

template <int count, class T, class Size>
__device__ AlignedVector<T, count> load_vector(const T* from, uint32_t at, Size size,
                                               int64_t stride, T fallback) {
  AlignedVector<T, count> vector;
#pragma unroll
  for (int lane = 0; lane < count; ++lane) {
    const uint32_t index = at * count + lane;
    vector[lane] = index < size ? from[index * stride] : fallback;
  }
  return vector;
}
template <int count, class T, class Size>
__device__ AlignedVector<T, count> load_vector(const T* from, uint32_t at, Size size, T fallback) {
  return load_vector<count>(from, at, size, 1, fallback);
}
template <int count, class T>
__device__ AlignedVector<T, count> load_vector(const T* from, uint32_t at) {
  return load_vector<count>(from, at, INT64_MAX, T());
}

template <int count, class T>
__device__ void unsafe_store_vector(T* to, uint32_t at, const AlignedVector<T, count>& vector) {
  reinterpret_cast<AlignedVector<T, count>*>(to)[at] = vector;
}

template <int count, class T, class Size = int64_t>
__device__ void store_vector(T* to, uint32_t at, const AlignedVector<T, count>& vector,
                             Size size = INT64_MAX, int64_t stride = 1) {
#pragma unroll
  for (int lane = 0; lane < count; ++lane) {
    const uint32_t index = at * count + lane;
    if (index < size) to[index * stride] = vector[lane];
  }
}

}  // namespace mlx::core::cu

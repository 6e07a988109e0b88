// Templates whose instantiations differ in Metal, and functions as arguments.
#include <cuda_fp16.h>

#include <type_traits>

#include "../../cuda/kernels/check.cuh"

template <class To, class From>
__device__ To convert(From x) {
  return x;
}
template <class Vector>
__device__ float first_of(float x) {
  Vector v;
  v.x = x;
  return v.x;
}

CHECKS(a_float_wraps_in_every_conversion_to_a_small_integer) {
  const float big = 300.5f * one;
  CHECK(convert<unsigned char>(big) == 44 && convert<float>(big) == 300.5f);
  CHECK(convert<short>(200 * big) == -5436 && convert<unsigned char>(300 * one) == 44);
  CHECK(first_of<uchar4>(big) == 44 && first_of<float4>(big) == 300.5f);
  unsigned char sum = 200;
  sum += 100.5f * one;
  CHECK(sum == 44 && (sum *= 3.5f + one) == 198);
}

template <class T>
__device__ float magnitude(T x) {
  static_assert(!std::is_same_v<T, double> && std::is_trivially_copyable_v<T>);
  if constexpr (std::is_same_v<T, double> || std::is_enum_v<T>) {
    return -1;
  } else if constexpr (std::is_same_v<T, half>) {
    return __habs(x);
  } else {
#pragma unroll
    for (int i = 0; i < 1; ++i) x = abs(x);
    return x;
  }
}
enum Colour { red };

CHECKS(traits_that_metal_lacks_become_their_values) {
  CHECK(magnitude(-one) == 1 && magnitude(half(-2.0f)) == 2 && magnitude(red) == -1);
}

typedef void (*Reader)(const int* from, int& value);
__device__ void read_first(const int* from, int& value) { value = from[0]; }
template <int offset>
__device__ void read_own(const int* from, int& value) {
  value = from[threadIdx.x] + offset;
}
template <Reader read>
__device__ int read_with(const int* from) {
  int value;
  read(from, value);
  return value;
}
template <int (*change)(int)>
__device__ int apply(int x) {
  return change(x);
}
__device__ int negated(int x) { return -x; }
__device__ int own_number(int x) { return x + threadIdx.x; }
template <class Function>
__device__ int call(Function function, int x) {
  return function(x);
}
constexpr __device__ Reader reader_for(bool is_own) { return is_own ? read_own<2> : read_first; }

CHECKS(functions_are_arguments) {
  __shared__ int values[64];
  values[threadIdx.x] = 3 * threadIdx.x + one;
  __syncthreads();
  CHECK(read_with<read_first>(values) == 1 && read_with<read_own<1>>(values) == 3 * threadIdx.x + 2);
  CHECK(apply<negated>(one) == -1 && call(negated, one) == -1 && call(own_number, 0) == threadIdx.x);
  constexpr Reader read = reader_for(true);
  int value;
  read(values, value);
  CHECK(value == 3 * threadIdx.x + 3);
}

__device__ int twice_over(int (*change)(int), int x) { return change(change(x)); }
template <class... Values>
__device__ int sum_of(const Values&... values) {
  return (values + ...);
}

CHECKS(one_parameter_serves_several_address_spaces) {
  __shared__ int shared;
  shared = 2;
  const int own = 3;
  const auto read = [](const int* from, const int& more) { return *from + more; };
  const decltype(abs(one)) total = read(&shared, own) + read(&own, shared);
  CHECK(total == 10 && sum_of(shared, own, one) == 6 && twice_over(negated, own) == 3);
}

template <int rows, int columns>
__device__ int transposed(int value) {
  constexpr int depth = rows > 2 ? 1 : 2;
  __shared__ int tile[depth][rows][columns];
  if (threadIdx.x < rows * columns) tile[0][threadIdx.x / columns][threadIdx.x % columns] = value;
  __syncthreads();
  return tile[0][1][0];
}

CHECKS(a_helpers_shared_array_keeps_its_sizes) {
  CHECK(transposed<2, 2>(threadIdx.x) == 2 && transposed<2, 8>(threadIdx.x * one) == 8);
  CHECK(transposed<8, 2>(threadIdx.x) == 2 && transposed<8, 8>(threadIdx.x) == 8);
}

template <bool in_group>
__device__ int either(int* shared, int* global) {
  int* first = in_group ? shared : global;
  int* second;
  if (in_group) {
    second = first + 1;
  } else {
    second = global + 1;
  }
  return first[0] + second[-1];
}

CHECKS(a_constant_chooses_the_address_space) {
  __shared__ int value[2];
  value[0] = 5;
  report[0] = one;
  CHECK(either<true>(value, report) == 10 && either<false>(value, report) == 2);
}

template <class T>
struct Size;
template <>
struct Size<long> {
  static constexpr int value = 8;
};
template <>
struct Size<long long> {
  static constexpr int value = 8;
};
__device__ long next(long x) { return x + 1; }
__device__ long long next(long long x) { return x + 1; }
__device__ int kind(int& x) { return x; }
__device__ int kind(volatile int& x) { return -x; }
__device__ float twice(const float& x) { return 2 * x; }

CHECKS(long_and_long_long_are_one_type) {
  CHECK(Size<long>::value == Size<long long>::value && next(1l * one) + next(2ll) == 5);
  int plain = one;
  volatile int changing = one;
  CHECK(kind(plain) == 1 && kind(changing) == -1);
}

CHECKS(a_call_that_becomes_a_member_stays_a_value) {
  __shared__ half2 pairs[1];
  pairs[0] = half2(one, 3);
  CHECK(twice(__high2half(*pairs)) == 6 && __low2float(*pairs) == 1);
}

struct Ranked {
  int rank;
};
template <class T>
__device__ bool is_low(T x) {
  return x.rank < 2;
}

CHECKS(a_member_may_be_named_like_a_template_of_metals) { CHECK(is_low(Ranked{one})); }

template <class... Values>
__global__ void store_sum(float* out, Values... values) {
  out[threadIdx.x] = (values + ...);
}
template __global__ void store_sum<int, float>(float*, int, float);

template <class... Arrays>
__global__ void add_arrays(float* out, const Arrays*... arrays) {
  out[threadIdx.x] = (arrays[threadIdx.x] + ...);
}
template __global__ void add_arrays<int, float>(float*, const int*, const float*);

__host__ __device__ constexpr int common_divisor(int a, int b) {
  return b == 0 ? a : common_divisor(b, a % b);
}
constexpr int larger_of(const int& a, const int& b) { return a < b ? b : a; }

CHECKS(constants_may_recur_and_take_references) {
  constexpr int step = common_divisor(12, 18);
  CHECK(step * one == 6 && std::integral_constant<int, larger_of(step, 2)>::value == 6);
}

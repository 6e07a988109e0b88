#include <stdint.h>
#include <sys/types.h>
#include <thrust/complex.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstring>
#include <cuda/std/limits>
#include <cuda/std/type_traits>
#include <cupy/complex.cuh>
#include <limits>
#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

#include "check.cuh"

using namespace std;

static_assert(numeric_limits<int>::min() == -2147483648LL && numeric_limits<int>::digits10 == 9);
static_assert(numeric_limits<uint8_t>::max() == 255 && numeric_limits<int8_t>::lowest() == -128);
static_assert(numeric_limits<const size_t>::max() == 18446744073709551615u && numeric_limits<bool>::max());
static_assert(numeric_limits<int64_t>::min() == INT64_MIN && INT64_MIN + 9223372036854775807 == -1);
static_assert(cuda::std::numeric_limits<float>::max() == 0x1.fffffep127f && FLT_MIN == 0x1p-126f);
static_assert(numeric_limits<double>::epsilon() == 0x1p-52 && FLT_EPSILON == 0x1p-23f);
static_assert(UINT_MAX + 1 == 0 && UINT64_C(1) << 40 == 1099511627776 && SHRT_MIN == -32768);
static_assert(M_PI == 3.141592653589793 && M_SQRT1_2 * 2 == M_SQRT2 && M_PI_4 * 4 == M_PI);
static_assert(is_same<common_type_t<char, float, long>, float>::value && is_signed_v<float>);
static_assert(is_same_v<make_unsigned_t<long>, size_t> && is_same_v<decay_t<const int&>, int>);
static_assert(cuda::std::is_floating_point_v<const double> && !is_integral<float>());
static_assert(is_same_v<conditional<false, int, remove_pointer_t<char*>>::type, char>);
static_assert(extent_v<int[2][3], 1> == 3 && conjunction_v<true_type, is_enum<std::byte>>);
static_assert(offsetof(float4, z) == 8 && tuple_size_v<tuple<int, char>> == 2);
static_assert(sizeof(u_int16_t) == 2 && sizeof(u_long) == 8 && is_same_v<float_t, float>);
static_assert(numbers::pi == M_PI && numbers::ln2_v<float> == float(M_LN2));

template <class T, enable_if_t<is_integral_v<T>, int> = 0>
__device__ int kind_of(T) { return 1; }
template <class T, typename enable_if<!is_integral<T>::value>::type* = nullptr>
__device__ int kind_of(T) { return 2; }

template <size_t... indices>
__device__ size_t sum_of(index_sequence<indices...>) { return (indices + ...); }

CHECKS(functions) {
  CHECK(kind_of(one) == 1 && kind_of(1.0f) == 2 && sum_of(make_index_sequence<5>()) == 10);
  CHECK(std::min(one, 3) == 1 && std::max({one, 7, 3}) == 7 && clamp(9, 0, one) == 1);
  CHECK(max(one, 2) == 2 && min(1.5f, float(one)) == 1);
  CHECK(std::sqrt(4.0f * one) == 2 && std::abs(-one) == 1 && cuda::std::fabs(-2.0 * one) == 2);
  CHECK(std::isinf(INFINITY * one) && std::isnan(numeric_limits<float>::quiet_NaN() * one));
  CHECK(bit_cast<unsigned>(float(one)) == 0x3f800000 && popcount(7u * one) == 3);
  CHECK(countl_zero(one - 1u) == 32 && countr_zero(8u * one) == 3);
  CHECK(bit_ceil(5u * one) == 8 && bit_floor(5u * one) == 4);
  CHECK(finite(1.0 * one) && !finitef(INFINITY * one) && isnanf(NAN * one) && !isinff(one));

  int a = one, b = 2;
  swap(a, b);
  CHECK(a == 2 && b == 1 && exchange(a, 5) == 2 && a == 5);
  tie(a, b) = make_pair(3, 4 * one);
  auto [first, second, third] = make_tuple(a, 0.5f, b);
  CHECK(first == 3 && second == 0.5f && third == 4 && get<1>(pair(a, b)) == 4);
  CHECK(make_pair(1, one) < make_pair(1, 2));
}

__device__ bool is_near(::complex<float> z, float re, float im) {
  return abs(z - thrust::complex<float>(re, im)) < 1e-5f * hypotf(re, im);
}

// The values are Python's.
CHECKS(complex_numbers) {
  const thrust::complex<float> z(one, 2);
  CHECK(is_near(thrust::pow(z, 3), -11, -2) && is_near(pow(z, z), -0.222517157f, 0.100709131f));
  CHECK(is_near(thrust::sin(z), 3.16577851f, 1.95960104f));
  CHECK(is_near(cos(z), 2.03272301f, -3.0518978f));
  CHECK(is_near(sinh(z), -0.489056259f, 1.40311925f));
  CHECK(is_near(cosh(z), -0.642148125f, 1.06860742f));
  CHECK(thrust::norm(2.0f * z + 1.0f) == 25 && pow(z - z, 0) == 1.0f && pow(z - z, 2) == 0.0f);
}

CHECKS(memory) {
  std::array<int, 5> sorted = {1, 3, 3, 7, 8 + one};
  CHECK(accumulate(sorted.begin(), sorted.end(), 0) == 23 && sorted.back() == 9);
  CHECK(lower_bound(sorted.begin(), sorted.end(), 3 * one) == sorted.data() + 1);
  CHECK(upper_bound(begin(sorted), end(sorted), 3 * one) == sorted.data() + 3);
  CHECK(*max_element(sorted.begin(), sorted.end(), greater<int>()) == 1);

  int copied[5];
  memset(copied, 0xff, sizeof copied);
  std::memcpy(copied, &sorted[1], 8 * one);
  CHECK(copied[0] == 3 && copied[1] == 3 && copied[2] == -1 && size(copied) == 5);
  memmove(&sorted[1], &sorted[0], 16);
  CHECK(sorted[1] == 1 && sorted[4] == 7);
  alignas(8) char place[8];
  CHECK((new (place) int2{one, 2})->y == 2);
}

// Kernels that check their own results, each with code that Metal would accept as it stands, or
// nearly, and give another meaning. They run as one block of 64 threads.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <type_traits>
#include <utility>

#include "../../cuda/kernels/check.cuh"

template <class T>
__device__ T grown(T sum, float term) { return sum += term; }

// A half cannot hold 2049, and rounds it to 2048.
CHECKS(floats_round_on_their_way_into_half_arithmetic) {
  const float odd = 2049 * one;
  const half h = one, even = odd;
  CHECK(__half2float(odd) == 2048 && __heq(even, odd) && float(__hsub(even, odd)) == 0);
  CHECK(float(__hfma(h, odd, -2048)) == 0 && __half2int_rn(odd) == 2048);
  CHECK(float(grown(h, odd)) == 2048 && grown(1.0f, odd) == 2050 && grown(-4096, 0.5f) == -4095);
  const half2 pair = {odd, 3};
  const half values[] = {odd, 1};
  const half2 twice(odd, odd);
  const float plain(__half2float(even));
  CHECK(pair.x == even && values[0] == even && twice.y == even && plain == 2048);
  const half near = 1 + one / 1024.0f;
  CHECK(float(__hsub_rn(__hmul_rn(near, near), __hmul_rn(near, near))) == 0);
}

__device__ int kind_of(float) { return 1; }
__device__ int kind_of(half) { return 2; }
__device__ int width_of(int8_t) { return 8; }
__device__ int width_of(int) { return 32; }
template <class T>
__device__ bool is_int8(T) { return std::is_same<T, int8_t>::value; }

CHECKS(overloads_are_chosen_as_in_cuda) {
  const char4 bytes = make_char4(one, 2, 3, 4);
  const auto first = bytes.x;
  CHECK(kind_of(one) == 1 && kind_of(half(one)) == 2);
  CHECK(width_of(bytes.y) == 8 && width_of(char(one)) == 32 && is_int8(first) && !is_int8('a'));
}

template <class T>
__device__ int traits_of() {
  return std::is_floating_point<T>::value + 2 * std::is_arithmetic_v<T> + 4 * std::is_signed_v<T> +
         8 * std::is_integral_v<T> + 16 * std::is_unsigned<T>::value;
}
template <class T>
__device__ std::enable_if_t<std::is_floating_point_v<T>, int> is_real(T) { return 1; }
template <class T>
__device__ std::enable_if_t<!std::is_floating_point_v<T>, int> is_real(T) { return 0; }

struct Base { int first; };
struct Derived : Base { int second; };

CHECKS(traits_answer_as_in_cuda) {
  CHECK(traits_of<float>() == 7 && traits_of<const unsigned>() == 26 && traits_of<half>() == 0);
  CHECK(traits_of<__nv_bfloat16>() + traits_of<float4>() + traits_of<uint3>() == 0);
  CHECK(is_real(1.0f) && !is_real(half(one)));
  CHECK(!std::is_same_v<long, long long> && std::is_convertible<Derived, Base>::value);
}

template <class T>
__device__ T made_from(float value) { return static_cast<T>(value); }

struct Wrapped {
  float2 value;
  __device__ Wrapped(float x) : value(x) {}
};
struct Sizes {
  int count;
  dim3 block;
};

CHECKS(vectors_start_as_structs_do) {
  const float4 first(one), two(1, 2), named = {.y = 2, .w = 4.0f * one};
  CHECK(first.x == 1 && first.w == 0 && two.y == 2 && two.z == 0 && int2(one).y == 0);
  CHECK(named.x == 0 && named.y == 2 && named.z == 0 && named.w == 4);
  CHECK(made_from<float2>(3).y == 0 && made_from<float>(3) == 3 && Wrapped(one).value.y == 0);
  Sizes bare, listed{one};
  CHECK(bare.block.y == 1 && listed.block.z == 1);
}

template <class T>
struct Scaled {
  float scale;
  T narrowed = scale * 300;
  T shifted = T(1) << int(scale * 32);
};

CHECKS(a_templates_member_initialisers_are_translated) {
  const Scaled<unsigned char> scaled{float(one)};
  CHECK(scaled.narrowed == 44 && scaled.shifted == 0);
}

struct Alias { const float& value; };
__device__ float& first_of(float2& pair) { return pair.x; }

CHECKS(references_reach_components) {
  float2 pair = make_float2(one, 2);
  const float& watched = pair.x;
  float& either = one > 0 ? pair.y : pair.x;
  const Alias alias{pair.y};
  first_of(pair) = 5;
  either = 6;
  CHECK(watched == 5 && alias.value == 6);
}

struct Ticket {
  int number;
  __device__ Ticket(int n) : number(n) {}
  __device__ Ticket(const Ticket& other) : number(other.number) {}
  __device__ Ticket(Ticket&& other) : number(other.number) { other.number = 0; }
};
template <class T>
__device__ int handed_on(T&& ticket) { return Ticket(std::forward<T>(ticket)).number; }

CHECKS(moves_move) {
  Ticket kept(one), given(2);
  CHECK(handed_on(kept) == 1 && handed_on(std::move(given)) == 2);
  CHECK(kept.number == 1 && given.number == 0);
}

__device__ auto strided(int stride) {
  return [stride](int at) { return threadIdx.x * stride + at; };
}

CHECKS(lambdas_keep_what_cuda_need_not_capture) {
  static const int primes[] = {2, 3, 5};
  const auto prime = [](int at) { return primes[at]; };
  const auto shifted = [one](int at) { return primes[at + one]; };
  CHECK(prime(one) == 3 && shifted(one) == 5 && strided(3)(one) == 3 * threadIdx.x + 1);
}

CHECKS(shuffles_take_any_distance) {
  const int lane = threadIdx.x % 32;
  CHECK(__shfl_xor_sync(~0u, lane, lane) == 0 && __shfl_xor_sync(~0u, lane, 32 + one) == (lane ^ 1));
  CHECK(__shfl_down_sync(~0u, lane, 34) == (lane < 30 ? lane + 2 : lane));
  CHECK(__shfl_up_sync(~0u, lane, 33 * one) == max(lane - 1, 0));
}

enum class Byte : unsigned char {};
struct Bits { unsigned low : 5; };

CHECKS(arguments_convert_first) {
  __shared__ int cells[64];
  cells[threadIdx.x] = -2;
  atomicCAS(cells + threadIdx.x, -2.5f * one, -7.5f * one);
  CHECK(cells[threadIdx.x] == -7 && !__any(0.5f * one) && -(Bits{7}.low << one) < 0);
  CHECK(int(Byte(300.0f * one)) == 44);
  int count = 0;
  assert(++count > 0);
unused:
  CHECK(count == 1 && float(0.5L) == 0.5f);
}

#define DEPTH 1
#pragma push_macro("DEPTH")
#undef DEPTH
#define DEPTH 2
__device__ int inner_depth() { return DEPTH; }
#pragma pop_macro("DEPTH")

struct __align__(8) half4 { half x, y, z, w; };
typedef struct { float4 rows[3]; } float3x4;
typedef unsigned short bfloat;
constexpr float HALF_EPSILON = 3;

template <class T>
__device__ T quad_sum(T value) { return 4 * value; }

namespace own {
template <class T>
__device__ float length(T vector) { return vector.x; }
__device__ float length_of(float x) { return length(make_float2(x, x)); }
}  // namespace own

CHECKS(names_that_metal_has_stay_the_users) {
  const half4 quad = {1, 2, 3, one};
  const bfloat bits = 65537 * one;
  CHECK(float(quad.w) == 1 && sizeof(float3x4) == 48 && bits == 1 && float(__float2bfloat16(one)) == 1);
  CHECK(quad_sum(one) == 4 && own::length_of(one) == 1 && HALF_EPSILON == 3);
  CHECK(inner_depth() == 2 && DEPTH == 1);
}

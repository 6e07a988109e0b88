// Kernels that check their own results, each with constructs that Metal writes differently. They
// run as one block of 64 threads.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "../../cuda/kernels/check.cuh"

namespace cg = cooperative_groups;

__constant__ int primes[] = {2, 3, 5, 7};

__device__ int sum(const int* values, int count);
__device__ int* second(int* values) { return values + 1; }
__device__ void bump(int& value) { ++value; }
__device__ void point_at(int** pointer, int* target) { *pointer = target; }

CHECKS(helpers_serve_every_address_space) {
  __shared__ int tile[64];
  int own[] = {1, 2, one}, *cursor = second(own), count = 3, *other = nullptr;
  tile[threadIdx.x] = threadIdx.x;
  bump(tile[threadIdx.x]);
  bump(*cursor);
  point_at(&other, second(tile));
  __syncthreads();
  CHECK(sum(tile, 64) == 2080 && sum(own, count) == 5 && sum(primes, 4) == 17);
  CHECK(sum(second(report), 1) == 0 && *other == 2);
}

__device__ int sum(const int* values, int count) {
  int total = 0;
  for (const int* end = values + count; values != end; ++values) total += *values;
  return total;
}

struct Tally {
  int total;
  __device__ void add(int amount) { total += amount; }
  __device__ int doubled() const;
  void show() const { std::cout << total; }
};
__device__ int Tally::doubled() const { return 2 * total; }

struct View {
  int* data;
  __device__ explicit View(int* start) : data(start + threadIdx.x) {}
  __device__ int& operator[](int at) const { return data[at]; }
};

CHECKS(methods_and_members_follow_their_objects) {
  __shared__ Tally tallies[64];
  __shared__ int cells[64];
  Tally own{one};
  tallies[threadIdx.x] = own;
  tallies[threadIdx.x].add(4);
  own.add(2);
  const View view(cells);
  view[0] = 7;
  CHECK(tallies[threadIdx.x].doubled() == 10 && own.doubled() == 6 && cells[threadIdx.x] == 7);
}

template <class T>
struct SharedMemory {
  __device__ operator T*() {
    extern __shared__ int memory[];
    return (T*)memory;
  }
};

template <class T, int N>
__device__ T block_sum(T value, T start = 0) {
  __shared__ T parts[N];
  parts[threadIdx.x] = value;
  __syncthreads();
  for (const T part : parts) start += part;
  __syncthreads();
  return start;
}
__device__ float mean(float value) { return block_sum<float, 64>(value) / blockDim.x; }

CHECKS(helpers_get_positions_and_shared_memory) {
  float* dynamic = SharedMemory<float>();
  dynamic[threadIdx.x] = mean(threadIdx.x);
  const int parts = block_sum<int, 64>(one, 1);
  const auto own = [=] { return dynamic[threadIdx.x] + mean(one); };
  CHECK(parts == 65 && own() == 32.5f);
}

__device__ float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
__device__ void operator*=(float3& a, float b) { a.x *= b; a.y *= b; a.z *= b; }
__device__ float2 operator*(float2 a, float2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
__device__ float dot(float3 a, float3 b) { return 1 + a.x * b.x + a.y * b.y + a.z * b.z; }

CHECKS(vectors_keep_their_layout_and_operators) {
  __shared__ float3 points[64];
  points[threadIdx.x] = make_float3(threadIdx.x, one, 2) + make_float3(0, 0, 1);
  points[threadIdx.x] *= 2;
  __syncthreads();
  CHECK(((float*)points)[3 * 5] == 10 && dot(points[1], points[2]) == 49);
  const float2 i = {0, 1}, square = i * i;
  int4 partly = {one};
  bump(partly.z);
  const dim3 size(4 * one);
  CHECK(square.x == -1 && partly.y == 0 && (&partly.x)[2] == 1 && size.x * size.y * size.z == 4);
}

#define SQUARE(x) ((x) * (x))
#define AT(type, pointer) (*(type*)(pointer))
#define EXP expf
#define PASTED(name) name##f

CHECKS(macros_translate_with_their_uses) {
  __shared__ float cell[64];
  float own = 1;
  cell[threadIdx.x] = 2;
  CHECK(AT(int, &own) == 0x3f800000 && AT(int, cell + threadIdx.x) == 0x40000000);
  CHECK(SQUARE(sqrtf(4 * one)) == 4 && EXP(one - 1) == 1 && PASTED(floor)(1.5f * one) == 1);
}

struct filter {
  int thread, half;
};
constexpr int step = 3;

CHECKS(names_that_metal_has_stay_the_users) {
  const filter kernel{one, 2};
  const float exp = expf(0), half = 0.5f, device = max(exp, half);
  CHECK(kernel.thread + kernel.half == step && device == 1 && __half2float(__half(half)) == 0.5f);
}

template <class T>
__device__ T halved(T x) {
  if constexpr (std::is_integral_v<T>) {
    return x >> 1;
  } else {
    return sqrtf(float(x) * float(x)) / 2;
  }
}

CHECKS(numbers_convert_as_in_cuda) {
  const __nv_bfloat16 brain = 3.0f * one;
  const half2 pair = __hmul2(__floats2half2_rn(1, 2), __float2half2_rn(3));
  CHECK(float(halved(brain)) == 1.5f && halved(5 * one) == 2 && halved(5.0f) == 2.5f);
  CHECK(__high2float(pair) == 6 && min(threadIdx.x + 9, 4) == 4 && pow(2.0f * one, 3) == 8);
  CHECK((1LL << 40 * one) == 1099511627776LL && std::max(one, 2) == 2 && __popc(-one) - 33 < 0);
  CHECK(std::numeric_limits<std::uint8_t>::max() == 255 && __float2int_rn(2.5f * one) == 2);
}

CHECKS(a_parameter_may_be_changed) {
  one += threadIdx.x;
  bump(one);
  CHECK(one == threadIdx.x + 2);
}

template <class T>
__device__ void add_to(T* sum, T term) { atomicAdd(sum, term); }

CHECKS(atomics_work_on_plain_pointers) {
  __shared__ float real;
  __shared__ int whole, largest, winner;
  __shared__ unsigned ticket;
  __shared__ half halves[2];
  if (threadIdx.x == 0) real = whole = largest = winner = ticket = 0, halves[0] = halves[1] = 0;
  __syncthreads();
  atomicAdd(&real, 0.5f);
  add_to(&real, 1.0f);
  add_to(&whole, 2);
  atomicMax(&largest, threadIdx.x);
  atomicInc(&ticket, 9);
  atomicAdd(halves + threadIdx.x % 2, half(1 + threadIdx.x % 2));
  const int winners = __syncthreads_count(atomicCAS(&winner, 0, 1 + threadIdx.x) == 0);
  CHECK(real == 96 && whole == 128 && largest == 63 && ticket == 4 && winners == 1);
  CHECK(float(halves[0]) == 32 && float(halves[1]) == 64);
}

__device__ int rank_in(const cg::thread_group& group) { return group.thread_rank(); }

CHECKS(warps_and_groups_exchange_values) {
  const cg::thread_block block = cg::this_thread_block();
  const cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
  const int lane = threadIdx.x % warpSize;
  cg::sync(block);
  CHECK(cg::reduce(tile, lane, cg::plus<int>()) == 28 + 8 * (lane & 24) && rank_in(tile) == lane % 8);
  CHECK(__shfl_down_sync(~0u, lane, 3) == (lane < 29 ? lane + 3 : lane));
  CHECK(__shfl_up_sync(~0u, 1LL * lane << 32, 1, 4) >> 32 == (lane % 4 ? lane - 1 : lane));
  CHECK(__ballot_sync(~0u, lane < 3) == 7);
}

template <class T>
__device__ float widened(T x) { return x; }
template <>
__device__ float widened<half>(half x) { return __half2float(x) + 1; }
template <class T>
__device__ void store(T* place, float value) { *place = value; }
template <class Pointer>
__device__ int first(Pointer values) { return *values; }

CHECKS(templates_serve_several_types) {
  __nv_bfloat16 brain;
  half narrow;
  float real;
  store(&brain, 1);
  store(&narrow, 1);
  store(&real, 1);
  const char* text = "ab";
  CHECK(widened(brain) + widened(narrow) + widened(real) == 4 && first<int*>(&one) == 1);
  CHECK(text[one] == 'b');
}

struct Scratch {
  __device__ int& operator[](int at) {
    extern __shared__ int cells[];
    return cells[at];
  }
};

CHECKS(a_subscript_may_need_shared_memory) {
  Scratch scratch;
  scratch[threadIdx.x] = threadIdx.x;
  __syncthreads();
  CHECK(scratch[scratch[one] + 1] == 2);
}

CHECKS(shared_memory_may_be_cast_from_any_type) {
  extern __shared__ char* raw[];
  float* cells = reinterpret_cast<float*>(raw);
  cells[threadIdx.x] = threadIdx.x;
  __syncthreads();
  CHECK(reinterpret_cast<float3&>(cells[one]).z == 3);
}

#include <cassert>
#include <cuda_fp16.h>

#include "check.cuh"

template <class T>
__device__ T* dynamic_memory() {
  extern __shared__ __align__(16) T memory[];
  return memory;
}
extern __shared__ unsigned file_scope_memory[];

CHECKS(dynamic_arrays_of_all_types_are_one) {
  extern volatile __shared__ float memory[];
  extern __shared__ alignas(16) int rows[][8], same_rows[];
  memory[threadIdx.x] = threadIdx.x + one;
  __syncthreads();
  const unsigned other = 63 - threadIdx.x;
  CHECK(dynamic_memory<float>()[other] == other + 1);
  CHECK(dynamic_memory<int>()[1] == 0x40000000);
  CHECK(file_scope_memory[0] == 0x3f800000);
  CHECK(rows[1][7] == 0x41800000 && same_rows[15] == 0x41800000);
}

struct Counter {
  int value;
  __device__ Counter() : value(7) {}
  __device__ ~Counter() { value = -1; }
};
__shared__ int file_scope_total;

template <int N>
__device__ int& slot() {
  static __shared__ int own[N];
  return own[N - 1];
}

CHECKS(shared_variables_are_never_constructed) {
  __shared__ Counter counters[64];
  __shared__ struct { float a, b; } unnamed;
  __device__ __shared__ float4 vector;
  counters[threadIdx.x].value = threadIdx.x;
  if (threadIdx.x == 40) {
    unnamed = {1, 2};
    vector.w = 3;
    file_scope_total = 4;
    slot<1>() = 5;
    slot<2>() = 6;
  }
  __syncthreads();
  const auto read = [](auto index) { return counters[index].value; };
  CHECK(read(63 - threadIdx.x) == 63 - threadIdx.x);
  CHECK(unnamed.b == 2 && vector.w == 3 && file_scope_total == 4);
  CHECK(slot<1>() == 5 && slot<2>() == 6);
}

constexpr int twice(int x) { return 2 * x; }
const float host_table[] = {0.5f, 1.5f};
const int host_count = 3;
struct Defaulted {
  Defaulted() = default;
  static const float half = 0.5f;
  int a, b;
};

template <int N>
__forceinline__ __device__ static int sum_below(int count) {
  int sum = 0;
#pragma unroll N - 8
  for (int i = 0; i < count; ++i) sum += i;
#pragma unroll count
  for (int i = 0; i < N; ++i) sum += i;
#pragma unroll
#pragma unroll(N / 2)
  while (count-- > 0) ++sum;
#pragma unroll
  return sum;
}

__noinline__ __device__ int jumps(int which) {
  switch (which) {
    case 0:
      int passed = 5;
      return passed;
    case 1:
      goto end;
  }
  int skipped = 9;
  return skipped;
end:
  return 2;
}

struct Declared {
  __host__ __device__ int later(int offset = 1) const;
  __device__ int Declared::qualified() const { return 3; }
};
int Declared::later(int by) const { return 1 + by; }
__device__ float defined_later(float);
float defined_later(float x) { return x; }
const float step = 0.25f;
constexpr float two_steps = 2 * step;

CHECKS(what_nvcc_only_warns_of) {
  struct Local {
    int get() { return 4; }
  };
  extern const __shared__ float unchanging[];
  typeof(one) aligned = (unsigned)report % 4 == 0;
  CHECK(Declared().later() == 2 && Declared().qualified() == 3 && Local().get() == 4 * aligned);
  CHECK(defined_later(two_steps) == 0.5f && unchanging == dynamic_memory<float>());
}

CHECKS(what_nvcc_lets_through) {
  register int kept = one;
  const float narrowed[] = {kept, 2.5};
  char* text = "ab";
  const auto add = [=] __device__(int x) { return x + one; };
  CHECK(twice(one) == 2 && add(2) == 3 && text[one] == 'b');
  CHECK(narrowed[one] == 2.5f && host_table[one] == 1.5f && std::min(host_count, 9 * one) == 3);
  CHECK(Defaulted{one, 2}.b == 2 && Defaulted::half == 0.5f);
  CHECK(sum_below<4>(3 * one) == 12);
  asm volatile("" ::: "memory");
  if constexpr (sizeof(int) == 2) asm("trap;");
  __builtin_assume(one > 0);
  if (__builtin_expect(one == 2, 0)) CHECK(false);
}

CHECKS(jumps_may_pass_initialisers) {
  CHECK(jumps(one - 1) == 5 && jumps(one) == 2 && jumps(one + 1) == 9);
}

// Names that the prelude has too.
typedef unsigned long long uint64_t;
const float y0 = 4;
struct cudaExtent { int own; };
__device__ float atomicMax(float* place, float value) { return *place = fmaxf(*place, value); }

CHECKS(a_sources_own_names_win) {
  static_assert(std::is_same_v<uint64_t, unsigned long long>);
  static_assert(std::is_same_v<std::uint64_t, unsigned long>);
  float largest = 0;
  CHECK(y0 * cudaExtent{one}.own == 4 && atomicMax(&largest, 2.0f) == 2);
}

CHECKS(arithmetic_is_defined) {
  CHECK(INT_MAX + one == INT_MIN && !(INT_MAX - 1 + one + 1 > INT_MAX - 1 + one));
  CHECK(int(1e20f * one) == INT_MAX);
  float number = one;
  *reinterpret_cast<int*>(&number) ^= INT_MIN;
  CHECK(number == -1);
  CHECK(sizeof(long) == 8 && char(200 * one) < 0);
  CHECK(__half2float(half(0.5f) * half(one)) == 0.5f);
}

CHECKS(doubles_keep_their_digits) {
  const double sum = 1.0 + 1e-12 * one;
  CHECK(sum > 1.0);
}

template <int bits>
__device__ unsigned low_mask() { return (1u << bits) - 1; }

// What PTX defines for the instructions that nvcc chooses.
CHECKS(shifts_and_conversions_give_nvidias_results) {
  const unsigned lane = threadIdx.x % 32;
  CHECK(__popc(~0u >> (32 - lane)) == lane && __popc((1u << (lane + one)) - 1) == lane + 1);
  CHECK(1 << (32 + one) == 0 && -8 >> (32 * one) == -1 && 8 >> (33 * one) == 0 && 1u << -one == 0);
  CHECK(1ull << (64 * one) == 0 && 1ull << (40 * one) == 0x10000000000 && one << 32 == 0);
  const unsigned all = (1u << 32) - 1;
  CHECK(all == ~0u && low_mask<32>() == ~0u && low_mask<3>() == 7 && -8 >> 33 == -1);
  unsigned moved = one;
  moved <<= 32;
  CHECK(moved == 0 && __funnelshift_l(0, 1, 33 * one) == 2);

  CHECK((unsigned char)(300.0f * one) == 44 && (unsigned char)(-5.0f * one) == 0);
  CHECK(char(200.0f * one) == -56 && short(40000.0 * one) == -25536);
}

// LLVM makes two copies of the exchange, and merges their results.
__device__ void insert(unsigned* table, const unsigned* key) {
  unsigned slot = *key * 2654435761u >> 26;
  while (true) {
    const unsigned found = atomicCAS(table + slot, 0, *key);
    if (found == 0 || found == *key) return;
    slot = (slot + 1) % 64;
  }
}

CHECKS(a_hash_table_holds_each_key_once) {
  __shared__ unsigned table[64], keys[64];
  table[threadIdx.x] = 0;
  const unsigned key = keys[threadIdx.x] = (threadIdx.x % 50 + one) * (threadIdx.x % 50 + one);
  __syncthreads();
  insert(table, &keys[threadIdx.x]);
  __syncthreads();
  int copies = 0;
  for (const unsigned each : table) copies += each == key;
  CHECK(copies == 1);
}

struct Shape {
  __device__ virtual int sides() const { return 0; }
};
struct Square : Shape {
  __device__ int sides() const override { return 4; }
};

CHECKS(virtual_calls_on_a_known_object) {
  const Square square;
  const Shape& shape = square;
  CHECK(shape.sides() == 4 * one);
}

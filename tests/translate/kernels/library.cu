// The classes of CUDA's and C++'s libraries, in each address space.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <thrust/complex.h>

#include <algorithm>
#include <cuda/barrier>
#include <cuda/std/atomic>
#include <numbers>
#include <tuple>

#include "../../cuda/kernels/check.cuh"

namespace cg = cooperative_groups;

__device__ void count(cuda::atomic_ref<int, cuda::thread_scope_block> total) { ++total; }

CHECKS(atomics) {
  __shared__ cuda::std::atomic<unsigned> bits;
  __shared__ cuda::atomic<float, cuda::thread_scope_block> sum;
  __shared__ int total, winners;
  __shared__ unsigned char bytes[4];
  if (threadIdx.x == 0) bits = sum = total = winners = bytes[0] = bytes[1] = bytes[2] = 0;
  __syncthreads();
  bits |= 1u << threadIdx.x % 8;
  sum.fetch_add(0.5f, cuda::std::memory_order_relaxed);
  count(cuda::atomic_ref<int, cuda::thread_scope_block>(total));
  cuda::atomic_ref<unsigned char>(bytes[1]).fetch_add(5);
  int expected = 0;
  const bool has_won = cuda::atomic_ref<int>(winners).compare_exchange_strong(expected, one + 1);
  CHECK(__syncthreads_count(has_won) == 1 && expected == (has_won ? 0 : 2));
  CHECK(bits == 255 && sum.load(cuda::memory_order_acquire) == 32 && total == 64);
  CHECK(bytes[0] == 0 && bytes[1] == 64 && bytes[2] == 0);
  cuda::atomic_ref<int> in_device(report[0]);
  in_device.store(1, cuda::memory_order_release);
  CHECK(in_device.exchange(1) == 1 && in_device.fetch_min(2) == 1);
}

CHECKS(a_barrier_is_reached_and_then_awaited) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int values[64];
  if (threadIdx.x == 0) init(&barrier, 64);
  __syncthreads();
  for (int round = one; round < 4; ++round) {
    values[threadIdx.x] = round * threadIdx.x;
    auto token = barrier.arrive();
    barrier.wait(std::move(token));
    CHECK(values[63 - threadIdx.x] == round * (63 - threadIdx.x));
    barrier.arrive_and_wait();
  }
}

CHECKS(complex_numbers) {
  using Complex = thrust::complex<float>;
  __shared__ Complex values[64];
  values[threadIdx.x] = Complex(threadIdx.x, one);
  values[threadIdx.x] *= Complex(0, 1);
  __syncthreads();
  Complex z = thrust::conj(values[3]);
  z += 1;
  z.imag(z.imag() + values[2].real());
  CHECK(z == Complex(0, -4) && z != values[0] && abs(z / 2.0f) == 2 && values[5].imag() == 5);
}

struct Entry {
  int key;
  __device__ bool operator<(const Entry& other) const { return key < other.key; }
};
struct Later {
  __device__ Entry operator()(const Entry& a, const Entry& b) const { return a < b ? b : a; }
};
__device__ std::pair<int, float> split(float x) { return {x, x - int(x)}; }
__device__ std::tuple<int, bool> halve(int x) { return {x / 2, x % 2 != 0}; }

CHECKS(the_library_calls_the_users_code) {
  __shared__ Entry entries[64];
  entries[threadIdx.x].key = 2 * threadIdx.x;
  __syncthreads();
  const Entry* found = std::lower_bound(entries, entries + 64, Entry{7 * one});
  CHECK(found->key == 8 && std::max(entries[1], Entry{one}).key == 2);
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  CHECK(cg::reduce(warp, entries[threadIdx.x], Later()).key == (threadIdx.x < 32 ? 62 : 126));

  int own[3];
  std::fill(std::begin(own), std::end(own), one);
  CHECK(*(std::copy(&entries[2].key, &entries[2].key + 1, own) - 1) == 4 && own[2] == 1);
}

CHECKS(pairs_tuples_and_constants) {
  using std::swap;
  __shared__ std::pair<int, float> parts[64];
  parts[threadIdx.x] = split(2.5f * one);
  auto [whole, rest] = split(4.25f);
  swap(parts[threadIdx.x].first, whole);
  bool is_odd;
  std::tie(parts[threadIdx.x].first, is_odd) = halve(parts[threadIdx.x].first + one);
  CHECK(whole == 2 && rest == 0.25f && parts[threadIdx.x].first == 2 && is_odd);
  constexpr int size = std::max(2, 3);
  std::array<std::common_type_t<char, short>, size> numbers = {4, 5, 6};
  CHECK(std::get<0>(halve(9)) == 4 && std::get<2>(numbers) == 6 && sizeof numbers == 12);
  CHECK(std::numbers::pi_v<float> == float(M_PI) && isnan(std::max(NAN * one, 1.0f)));
  const float1 single = make_float1(one);
  CHECK(single.x == 1);
}

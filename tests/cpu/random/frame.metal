// What frame.inc needs, in Metal.
#include <metal_stdlib>
using namespace metal;

#define FUNCTION
#define DEVICE device
#define GROUP threadgroup
#define THREAD thread
#define SHARED_ARRAY threadgroup
#define SHIFT(count) (count)
#define BARRIER threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device)
#define WARP_BARRIER simdgroup_barrier(mem_flags::mem_threadgroup)
#define KERNEL(...)                                                                      \
  kernel void random_kernel(                                                             \
      __VA_ARGS__, constant uint& parameter, constant uint& input_words,                 \
      constant uint& other_words, uint3 global [[thread_position_in_grid]],              \
      uint3 total [[threads_per_grid]], uint3 local [[thread_position_in_threadgroup]],  \
      uint3 size [[threads_per_threadgroup]], uint3 groups [[threadgroups_per_grid]],    \
      uint3 group [[threadgroup_position_in_grid]], uint lane [[thread_index_in_simdgroup]], \
      uint warp [[simdgroup_index_in_threadgroup]])
#define POSITIONS

template <class T>
using Atomic = atomic<T>;

#define atomic_get(place) atomic_load_explicit(place, memory_order_relaxed)
#define atomic_put(place, value) atomic_store_explicit(place, value, memory_order_relaxed)
#define atomic_add(place, value) atomic_fetch_add_explicit(place, value, memory_order_relaxed)
#define atomic_min(place, value) atomic_fetch_min_explicit(place, value, memory_order_relaxed)
#define atomic_max(place, value) atomic_fetch_max_explicit(place, value, memory_order_relaxed)
#define atomic_or(place, value) atomic_fetch_or_explicit(place, value, memory_order_relaxed)
#define atomic_xor(place, value) atomic_fetch_xor_explicit(place, value, memory_order_relaxed)
#define atomic_swap(place, expected, value)                                            \
  atomic_compare_exchange_weak_explicit(place, &expected, value, memory_order_relaxed, \
                                        memory_order_relaxed)

#define stir(quad, value) (quad + uint4(quad.w, value, quad.xy))

#if USES_WARPS
#define ballot(vote) uint(simd_vote::vote_t(simd_ballot(vote)))
#define shuffle simd_shuffle
#define shuffle_down simd_shuffle_down
#define shuffle_up simd_shuffle_up
#define shuffle_xor simd_shuffle_xor
#define warp_sum(value, ...) simd_sum(value)
#define warp_real_sum(value, ...) uint(simd_sum(float(value & 255u)))
#define warp_min(value, ...) simd_min(value)
#define warp_xor(value, ...) simd_xor(value)
#define warp_prefix_sum(value, ...) simd_prefix_exclusive_sum(value)
#define warp_any(value, ...) uint(simd_any((value & 1u) != 0))
#define warp_first(value, ...) simd_broadcast_first(value)
#endif

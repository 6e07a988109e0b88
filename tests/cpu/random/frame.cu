// What frame.inc needs, in CUDA.
#if USES_HALVES
#include <cuda_fp16.h>
#endif

#define FUNCTION __device__
#define DEVICE
#define GROUP
#define THREAD
#define SHARED_ARRAY __shared__
#define SHIFT(count) ((count) & 31u)
#define BARRIER __syncthreads()
#define WARP_BARRIER __syncwarp()
#define KERNEL(...) \
  __global__ void random_kernel(__VA_ARGS__, uint parameter, uint input_words, uint other_words)
#define POSITIONS                                                                  \
  const uint3 local = threadIdx, group = blockIdx, size = blockDim, groups = gridDim; \
  const uint3 global = {group.x * size.x + local.x, group.y * size.y + local.y,    \
                        group.z * size.z + local.z};                               \
  const uint3 total = {groups.x * size.x, groups.y * size.y, groups.z * size.z};   \
  const uint lane = ((local.z * size.y + local.y) * size.x + local.x) % 32;        \
  const uint warp = ((local.z * size.y + local.y) * size.x + local.x) / 32;

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned;
using ulong = unsigned long;

template <class T>
using Atomic = T;

#define popcount(value) uint(__popc(value))
#define clz(value) uint(__clz(value))
#define mulhi __umulhi
#define atomic_get(place) (*(place))
#define atomic_put(place, value) (*(place) = (value))
#define atomic_add atomicAdd
#define atomic_min atomicMin
#define atomic_max atomicMax
#define atomic_or atomicOr
#define atomic_xor atomicXor

FUNCTION bool atomic_swap(uint* place, uint& expected, uint value) {
  const uint assumed = expected;
  expected = atomicCAS(place, assumed, value);
  return expected == assumed;
}

FUNCTION uint4 stir(uint4 quad, uint value) {
  return make_uint4(quad.x + quad.w, quad.y + value, quad.z + quad.x, quad.w + quad.y);
}

#if USES_WARPS
#define ballot(vote) __ballot_sync(__activemask(), vote)
#define shuffle(value, lane) __shfl_sync(__activemask(), value, lane)
#define shuffle_down(value, by) __shfl_down_sync(__activemask(), value, by)
#define shuffle_up(value, by) __shfl_up_sync(__activemask(), value, by)
#define shuffle_xor(value, by) __shfl_xor_sync(__activemask(), value, by)
#define warp_sum(value, ...) __reduce_add_sync(__activemask(), value)
#define warp_real_sum(value, ...) warp_sum(value & 255u)
#define warp_min(value, ...) __reduce_min_sync(__activemask(), value)
#define warp_xor(value, ...) __reduce_xor_sync(__activemask(), value)
#define warp_any(value, ...) uint(__any_sync(__activemask(), value & 1u) != 0)
#define warp_first(value, ...) shuffle(value, __ffs(__activemask()) - 1)

FUNCTION inline uint warp_prefix_sum(uint value, uint, uint lane) {
  uint sum = 0;
  for (uint left = __activemask(); left != 0; left &= left - 1) {
    const uint source = __ffs(left) - 1;
    const uint term = shuffle(value, source);
    sum += source < lane ? term : 0;
  }
  return sum;
}
#endif

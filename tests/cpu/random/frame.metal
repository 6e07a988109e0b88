// The fixed part of every random kernel. The test defines the sizes and BODY's text.
#include <metal_stdlib>
using namespace metal;

#define BARRIER threadgroup_barrier(mem_flags::mem_threadgroup)
#define SLOT(n) output[SLOTS_ARE_ROWS ? (n) * threads + id : id * OUTPUT_SLOTS + (n)]

template <uint count>
uint read_run(device const uint* input, uint at) {
  if (at >= INPUT_SIZE - count) return 0;
  uint sum = 0;
  for (uint k = 0; k < count; ++k) sum = sum * 3 + input[at + k];
  return sum;
}

// Out of range, it relies on the guards for a zero, where the device has them.
uint read_byte(device const uint* input, uint at) {
  if (!HAS_GUARDS && at / 4 >= INPUT_SIZE) return 0;
  return ((device const uchar*)input)[at];
}

kernel void random_kernel(device const uint* input, device uint* output, device atomic_uint* bins,
                          constant uint& parameter, uint3 global [[thread_position_in_grid]],
                          uint3 total [[threads_per_grid]],
                          uint3 local [[thread_position_in_threadgroup]],
                          uint3 size [[threads_per_threadgroup]],
                          uint3 group [[threadgroup_position_in_grid]],
                          uint lane [[thread_index_in_simdgroup]],
                          uint warp [[simdgroup_index_in_threadgroup]]) {
  const uint threads = total.x * total.y * total.z;
  const uint id = (global.z * total.y + global.y) * total.x + global.x;
  uint v0 = id, v1 = global.x, v2 = parameter, v3 = input[id], v4 = 0, v5 = 1;
  uint own[PRIVATE_SIZE];
  for (uint k = 0; k < PRIVATE_SIZE; ++k) own[k] = id + k;
#if USES_GROUPS
  const uint group_threads = size.x * size.y * size.z;
  const uint index = (local.z * size.y + local.y) * size.x + local.x;
  threadgroup uint shared[1024];
  shared[index] = id;
#endif
  BODY
  const uint variables[] = {v0, v1, v2, v3, v4, v5};
  for (uint k = 0; k < 6; ++k) SLOT(OUTPUT_SLOTS - 6 + k) = variables[k];
}

#include <metal_stdlib>
using namespace metal;

template <class T>
kernel void copy(device const T* from, device T* to, uint i [[thread_position_in_grid]]) {
  to[i] = from[i];
}

template <class T>
kernel void fill(constant T& value, device T* to, uint i [[thread_position_in_grid]]) {
  to[i] = value;
}

kernel void scale(device float* x, constant float& factor, uint i [[thread_position_in_grid]]) {
  x[i] *= factor;
}

kernel void bump_both(device float4* a, device float4* b, uint i [[thread_position_in_grid]]) {
  a[i] += 1;
  b[i] += 10;
}

kernel void transform(constant float3x3& matrix, constant float3& point, device float* to) {
  const float3 result = matrix * point;
  for (int i = 0; i < 3; ++i) to[i] = result[i];
}

struct Particle {
  uchar kind;
  float mass;
  short charge;
};

kernel void weigh(constant Particle& base, device Particle* all,
                  uint i [[thread_position_in_grid]]) {
  all[i].mass += base.mass * base.kind + base.charge;
}

kernel void reverse(threadgroup float* tile [[threadgroup(0)]], device float* x,
                    uint i [[thread_position_in_grid]], uint local [[thread_index_in_threadgroup]],
                    uint size [[threads_per_threadgroup]]) {
  tile[local] = x[i];
  threadgroup_barrier(mem_flags::mem_threadgroup);
  x[i] = tile[size - 1 - local];
}

// Sets flags[0], and spins until flags[1] is set or `turns` have passed.
kernel void spin(device atomic_uint* flags, constant ulong& turns) {
  atomic_store_explicit(flags, 1, memory_order_relaxed);
  for (ulong turn = 0; turn < turns; ++turn) {
    if (atomic_fetch_or_explicit(flags + 1, 0, memory_order_relaxed)) return;
  }
}

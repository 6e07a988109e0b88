#include <metal_stdlib>
using namespace metal;

template <typename T>
kernel void keep(device T* x) {}

kernel void axpy(const device float* x, device float* y, constant float& a,
                 uint i [[thread_position_in_grid]]) {
  y[i] += a * x[i];
}

kernel void shift(device float3* points, constant float3& by, uint i [[thread_position_in_grid]]) {
  points[i] += by;
}

struct Line {
  uchar enabled;
  float slope;
  int offset;
};

kernel void evaluate(device float* y, constant Line& line, uint i [[thread_position_in_grid]]) {
  if (line.enabled) y[i] = line.slope * i + line.offset;
}

kernel void first_word(const device void* data, device uint* word) {
  *word = *(const device uint*)data;
}

kernel void sizes(device uint* out, uint3 position [[thread_position_in_grid]],
                  uint3 total [[threads_per_grid]], uint3 size [[threads_per_threadgroup]]) {
  if (position.x + position.y + position.z != 0) return;
  for (int axis = 0; axis < 3; ++axis) {
    out[axis] = total[axis];
    out[3 + axis] = size[axis];
  }
}

kernel void reverse(device int* x, threadgroup int* tile [[threadgroup(0)]],
                    uint i [[thread_position_in_threadgroup]], uint n [[threads_per_threadgroup]]) {
  tile[i] = x[i];
  threadgroup_barrier(mem_flags::mem_threadgroup);
  x[i] = tile[n - 1 - i];
}

kernel void poke(device int* x, constant long& index) { x[index] = 1; }

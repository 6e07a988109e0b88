#include <metal_stdlib>
using namespace metal;

constant constexpr int READS = 8;

inline float group_sum(float value, threadgroup float* sums, uint lane, uint warp, uint warps) {
  value = simd_sum(value);
  if (lane == 0) sums[warp] = value;
  threadgroup_barrier(mem_flags::mem_threadgroup);
  return simd_sum(lane < warps ? sums[lane] : 0.0f);
}

// A group for each row, and READS neighbouring elements for each thread.
template <typename T>
kernel void layer_norm(const device T* x, const device T* gain, const device T* bias, device T* y,
                       constant uint& rows, constant uint& columns, constant float& epsilon,
                       uint row [[threadgroup_position_in_grid]],
                       uint tid [[thread_position_in_threadgroup]],
                       uint lane [[thread_index_in_simdgroup]],
                       uint warp [[simdgroup_index_in_threadgroup]],
                       uint warps [[simdgroups_per_threadgroup]]) {
  threadgroup float sums[32];
  threadgroup float squares[32];
  if (row >= rows) return;
  const uint first = tid * READS;
  x += row * size_t(columns) + first;
  y += row * size_t(columns) + first;

  float mine[READS];
  float sum = 0;
  for (int i = 0; i < READS; i++) {
    mine[i] = first + i < columns ? float(x[i]) : 0.0f;
    sum += mine[i];
  }
  const float mean = group_sum(sum, sums, lane, warp, warps) / columns;

  float square = 0;
  for (int i = 0; i < READS; i++) {
    mine[i] = first + i < columns ? mine[i] - mean : 0.0f;
    square += mine[i] * mine[i];
  }
  const float scale = rsqrt(group_sum(square, squares, lane, warp, warps) / columns + epsilon);

  for (int i = 0; i < READS; i++) {
    if (first + i < columns) {
      y[i] = T(mine[i] * scale * float(gain[first + i]) + float(bias[first + i]));
    }
  }
}

template [[host_name("layer_norm_half")]] kernel decltype(layer_norm<half>) layer_norm<half>;
template [[host_name("layer_norm_bfloat")]] kernel decltype(layer_norm<bfloat>) layer_norm<bfloat>;

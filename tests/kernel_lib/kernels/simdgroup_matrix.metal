#include <metal_stdlib>
using namespace metal;

// c += a * transpose(b), all 16 x 16. Each of four SIMD-groups takes one tile.
template <class In, class Out>
kernel void product(device const In* a, device const In* b, device Out* c,
                    uint tile [[simdgroup_index_in_threadgroup]]) {
  const uint row = tile / 2 * 8, column = tile % 2 * 8;
  simdgroup_matrix<Out, 8, 8> sum;
  simdgroup_load(sum, c, 16, ulong2(column, row));
  for (uint k = 0; k < 16; k += 8) {
    simdgroup_matrix<In, 8, 8> left, right;
    simdgroup_load(left, a + row * 16 + k, 16);
    simdgroup_load(right, b, 16, ulong2(k, column), true);
    simdgroup_multiply_accumulate(sum, left, right, sum);
  }
  simdgroup_store(sum, c, 16, ulong2(column, row));
}

kernel void elements(device const float* a, device float2* held,
                     uint lane [[thread_index_in_simdgroup]]) {
  simdgroup_float8x8 matrix;
  simdgroup_load(matrix, a);
  held[lane] = reinterpret_cast<thread float2&>(matrix.thread_elements());
}

// Three times the transpose of `a`, by way of group memory; then a * (a matrix of twos).
kernel void scale(device const float* a, device float* results) {
  threadgroup float staged[64];
  simdgroup_float8x8 matrix, scaled;
  simdgroup_load(matrix, a);
  simdgroup_multiply(scaled, simdgroup_half8x8(3), matrix);
  simdgroup_store(scaled, staged, 8, 0, true);
  simdgroup_barrier(mem_flags::mem_threadgroup);
  simdgroup_load(scaled, staged);
  simdgroup_store(scaled, results);
  simdgroup_store(matrix * make_filled_simdgroup_matrix<float, 8>(2.0h), results + 64);
}

#include <metal_stdlib>
using namespace metal;

constant constexpr int GROUP = 64;  // Weights that share a scale and a bias.
constant constexpr int ROWS = 4;    // For each SIMD group.
constant constexpr int VALUES = 16;

// Each x is divided beforehand by its nibble's place, so that a weight needs a mask and no shift.
inline float dot_nibbles(const device ushort* w, const thread float* x) {
  float sum = 0;
  for (int i = 0; i < VALUES / 4; i++) {
    sum += x[4 * i] * (w[i] & 0x000f) + x[4 * i + 1] * (w[i] & 0x00f0) +
           x[4 * i + 2] * (w[i] & 0x0f00) + x[4 * i + 3] * (w[i] & 0xf000);
  }
  return sum;
}

kernel void quantized_matvec(const device uint* weights, const device half* scales,
                             const device half* biases, const device half* x, device half* y,
                             constant int& rows, constant int& columns,
                             uint group [[threadgroup_position_in_grid]],
                             uint warp [[simdgroup_index_in_threadgroup]],
                             uint warps [[simdgroups_per_threadgroup]],
                             uint lane [[thread_index_in_simdgroup]]) {
  const int first_row = (group * warps + warp) * ROWS;
  if (first_row >= rows) return;
  const int row_shorts = columns / 4;
  const int row_groups = columns / GROUP;
  const device ushort* w =
      (const device ushort*)weights + first_row * row_shorts + lane * VALUES / 4;
  scales += first_row * row_groups + lane / (GROUP / VALUES);
  biases += first_row * row_groups + lane / (GROUP / VALUES);
  x += lane * VALUES;

  float mine[VALUES];
  float result[ROWS] = {0};
  for (int k = 0; k < columns; k += 32 * VALUES) {
    float x_sum = 0;
    for (int i = 0; i < VALUES; i++) {
      x_sum += x[i];
      mine[i] = x[i] / float(1 << (4 * (i % 4)));
    }
    for (int row = 0; row < ROWS; row++) {
      const float scale = scales[row * row_groups];
      const float bias = biases[row * row_groups];
      result[row] += scale * dot_nibbles(w + row * row_shorts, mine) + bias * x_sum;
    }
    w += 32 * VALUES / 4;
    scales += 32 * VALUES / GROUP;
    biases += 32 * VALUES / GROUP;
    x += 32 * VALUES;
  }

  for (int row = 0; row < ROWS; row++) {
    const float total = simd_sum(result[row]);
    if (lane == 0) y[first_row + row] = half(total);
  }
}

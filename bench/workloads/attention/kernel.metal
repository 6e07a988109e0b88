#include <metal_stdlib>
using namespace metal;

constant constexpr int D = 128;
constant constexpr int WARPS = 8;
constant constexpr int PER_LANE = D / 32;

// A group for each query head. Its SIMD groups share the keys out, and merge at the end.
kernel void attention(const device half* queries, const device half* keys,
                      const device half* values, device half* out, constant int& heads,
                      constant int& key_heads, constant int& length, constant float& scale,
                      uint head [[threadgroup_position_in_grid]],
                      uint warp [[simdgroup_index_in_threadgroup]],
                      uint lane [[thread_index_in_simdgroup]]) {
  threadgroup float largests[WARPS];
  threadgroup float sums[WARPS];
  threadgroup float partial[WARPS][D];

  const int key_head = head / (heads / key_heads);
  keys += (key_head * length + warp) * D + lane * PER_LANE;
  values += (key_head * length + warp) * D + lane * PER_LANE;

  float q[PER_LANE];
  float o[PER_LANE];
  for (int j = 0; j < PER_LANE; j++) {
    q[j] = scale * queries[head * D + lane * PER_LANE + j];
    o[j] = 0;
  }

  float largest = -INFINITY;
  float sum = 0;
  for (int i = warp; i < length; i += WARPS) {
    float score = 0;
    for (int j = 0; j < PER_LANE; j++) score += q[j] * keys[j];
    score = simd_sum(score);

    const float next = max(largest, score);
    const float shrink = exp(largest - next);
    const float weight = exp(score - next);
    largest = next;
    sum = sum * shrink + weight;
    for (int j = 0; j < PER_LANE; j++) o[j] = o[j] * shrink + weight * values[j];
    keys += WARPS * D;
    values += WARPS * D;
  }

  if (lane == 0) {
    largests[warp] = largest;
    sums[warp] = sum;
  }
  for (int j = 0; j < PER_LANE; j++) partial[warp][lane * PER_LANE + j] = o[j];
  threadgroup_barrier(mem_flags::mem_threadgroup);

  const uint d = warp * 32 + lane;
  if (d < D) {
    for (int w = 0; w < WARPS; w++) largest = max(largest, largests[w]);
    float total = 0;
    float result = 0;
    for (int w = 0; w < WARPS; w++) {
      const float shrink = exp(largests[w] - largest);
      total += shrink * sums[w];
      result += shrink * partial[w][d];
    }
    out[head * D + d] = half(result / total);
  }
}

#define D 128
#define WARPS 8
#define PER_LANE (D / 32)

// PoCL's sub-group is a row of the group, which is 32 wide here.
kernel void attention(global const half* queries, global const half* keys,
                      global const half* values, global half* out, int heads, int key_heads,
                      int length, float scale) {
  local float largests[WARPS];
  local float sums[WARPS];
  local float partial[WARPS][D];
  const int head = get_group_id(0), warp = get_local_id(1), lane = get_local_id(0);

  const int key_head = head / (heads / key_heads);
  keys += (key_head * length + warp) * D + lane * PER_LANE;
  values += (key_head * length + warp) * D + lane * PER_LANE;

  const float4 q = scale * vload_half4(0, queries + head * D + lane * PER_LANE);
  float4 o = 0;
  float largest = -INFINITY;
  float sum = 0;
  for (int i = 0; i < length; i += WARPS) {
    const float score = sub_group_reduce_add(dot(q, vload_half4(0, keys + i * D)));
    const float next = max(largest, score);
    const float shrink = exp(largest - next);
    const float weight = exp(score - next);
    largest = next;
    sum = sum * shrink + weight;
    o = o * shrink + weight * vload_half4(0, values + i * D);
  }

  if (lane == 0) {
    largests[warp] = largest;
    sums[warp] = sum;
  }
  vstore4(o, lane, partial[warp]);
  barrier(CLK_LOCAL_MEM_FENCE);

  const int d = warp * 32 + lane;
  if (d < D) {
    for (int w = 0; w < WARPS; w++) largest = max(largest, largests[w]);
    float total = 0;
    float result = 0;
    for (int w = 0; w < WARPS; w++) {
      const float shrink = exp(largests[w] - largest);
      total += shrink * sums[w];
      result += shrink * partial[w][d];
    }
    vstore_half(result / total, head * D + d, out);
  }
}

kernel void softmax(global const float* x, global float* y, uint rows, uint columns) {
  local float warp_max[32];
  local float warp_sum[32];
  size_t row = get_group_id(0), tid = get_local_id(0), size = get_local_size(0);
  uint lane = get_sub_group_local_id(), warp = get_sub_group_id(), warps = get_num_sub_groups();
  if (row >= rows) return;
  x += row * columns;
  y += row * columns;

  float largest = -INFINITY;
  for (size_t i = tid; i < columns; i += size) largest = max(largest, x[i]);
  largest = sub_group_reduce_max(largest);
  if (lane == 0) warp_max[warp] = largest;
  barrier(CLK_LOCAL_MEM_FENCE);
  largest = sub_group_reduce_max(lane < warps ? warp_max[lane] : -INFINITY);

  float sum = 0.0f;
  for (size_t i = tid; i < columns; i += size) {
    float e = exp(x[i] - largest);
    y[i] = e;
    sum += e;
  }
  sum = sub_group_reduce_add(sum);
  if (lane == 0) warp_sum[warp] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  float scale = 1.0f / sub_group_reduce_add(lane < warps ? warp_sum[lane] : 0.0f);

  for (size_t i = tid; i < columns; i += size) y[i] *= scale;
}

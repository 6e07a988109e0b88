#define READS 4

kernel void scan(global const float* x, global float* y, uint rows, uint columns) {
  local float total;
  const uint tid = get_local_id(0), size = get_local_size(0);
  if (get_group_id(0) >= rows) return;
  x += get_group_id(0) * columns;
  y += get_group_id(0) * columns;

  float carry = 0;
  for (uint start = 0; start < columns; start += size * READS) {
    const uint first = start + tid * READS;
    float mine[READS];
    for (int i = 0; i < READS; i++) mine[i] = first + i < columns ? x[first + i] : 0.0f;
    for (int i = 1; i < READS; i++) mine[i] += mine[i - 1];

    const float offset = carry + work_group_scan_exclusive_add(mine[READS - 1]);
    for (int i = 0; i < READS; i++) {
      if (first + i < columns) y[first + i] = offset + mine[i];
    }
    if (tid == size - 1) total = offset + mine[READS - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    carry = total;
  }
}

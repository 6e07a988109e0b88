// PoCL is faster with the tree unrolled and no bounds check. The benchmark defines GROUP_SIZE,
// which divides n.
kernel void tree_sum(global const float* x, volatile global atomic_float* total, uint n) {
  local float partial[GROUP_SIZE];
  size_t i = get_global_id(0);
  size_t tid = get_local_id(0);
  partial[tid] = x[i];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (size_t stride = GROUP_SIZE / 2; stride > 0; stride >>= 1) {
    if (tid < stride) partial[tid] += partial[tid + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (tid == 0) atomic_fetch_add_explicit(total, partial[0], memory_order_relaxed);
}

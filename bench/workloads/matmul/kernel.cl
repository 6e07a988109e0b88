#define TILE 16

// n is a multiple of TILE.
kernel void matmul(global const float* a, global const float* b, global float* c, uint n) {
  local float a_tile[TILE][TILE];
  local float b_tile[TILE][TILE];
  size_t column = get_global_id(0), row = get_global_id(1);
  size_t tx = get_local_id(0), ty = get_local_id(1);
  float sum = 0.0f;
  for (uint start = 0; start < n; start += TILE) {
    a_tile[ty][tx] = a[row * n + start + tx];
    b_tile[ty][tx] = b[(start + ty) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < TILE; ++k) sum += a_tile[ty][k] * b_tile[k][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

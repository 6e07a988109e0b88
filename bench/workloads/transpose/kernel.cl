#define TILE 32

kernel void transpose_tiles(global const float* in, global float* out, uint rows, uint columns) {
  local float tile[TILE][TILE + 1];
  const size_t tx = get_local_id(0), ty = get_local_id(1), step = get_local_size(1);

  size_t x = get_group_id(0) * TILE + tx;
  size_t y = get_group_id(1) * TILE + ty;
  for (size_t j = 0; j < TILE; j += step) {
    if (x < columns && y + j < rows) tile[ty + j][tx] = in[(y + j) * columns + x];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  x = get_group_id(1) * TILE + tx;
  y = get_group_id(0) * TILE + ty;
  for (size_t j = 0; j < TILE; j += step) {
    if (x < rows && y + j < columns) out[(y + j) * rows + x] = tile[tx][ty + j];
  }
}

#define BLOCK 64
#define DEPTH 16
#define TILE 4

kernel void register_tiles(global const float* a, global const float* b, global float* c, int n) {
  local float a_tile[DEPTH][BLOCK];
  local float b_tile[DEPTH][BLOCK];
  const int tid = get_local_id(0);
  a += get_group_id(1) * BLOCK * n;
  b += get_group_id(0) * BLOCK;
  c += get_group_id(1) * BLOCK * n + get_group_id(0) * BLOCK;
  const int row = tid / (BLOCK / TILE) * TILE;
  const int column = tid % (BLOCK / TILE) * TILE;

  float sums[TILE][TILE] = {{0}};
  for (int start = 0; start < n; start += DEPTH) {
    for (int i = tid; i < BLOCK * DEPTH; i += 256) {
      a_tile[i % DEPTH][i / DEPTH] = a[i / DEPTH * n + start + i % DEPTH];
      b_tile[i / BLOCK][i % BLOCK] = b[(start + i / BLOCK) * n + i % BLOCK];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < DEPTH; k++) {
      float left[TILE], right[TILE];
      for (int i = 0; i < TILE; i++) left[i] = a_tile[k][row + i];
      for (int j = 0; j < TILE; j++) right[j] = b_tile[k][column + j];
      for (int i = 0; i < TILE; i++) {
        for (int j = 0; j < TILE; j++) sums[i][j] += left[i] * right[j];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (int i = 0; i < TILE; i++) {
    for (int j = 0; j < TILE; j++) c[(row + i) * n + column + j] = sums[i][j];
  }
}

#include <metal_stdlib>
using namespace metal;

constant constexpr uint TILE = 32;
constant constexpr uint STEP = 8;  // A group is TILE x STEP threads.

kernel void transpose_tiles(const device float* in, device float* out, constant uint& rows,
                            constant uint& columns, uint2 group [[threadgroup_position_in_grid]],
                            uint2 tid [[thread_position_in_threadgroup]]) {
  threadgroup float tile[TILE][TILE + 1];

  uint x = group.x * TILE + tid.x;
  uint y = group.y * TILE + tid.y;
  for (uint j = 0; j < TILE; j += STEP) {
    if (x < columns && y + j < rows) tile[tid.y + j][tid.x] = in[(y + j) * columns + x];
  }
  threadgroup_barrier(mem_flags::mem_threadgroup);

  x = group.y * TILE + tid.x;
  y = group.x * TILE + tid.y;
  for (uint j = 0; j < TILE; j += STEP) {
    if (x < rows && y + j < columns) out[(y + j) * rows + x] = tile[tid.x][tid.y + j];
  }
}

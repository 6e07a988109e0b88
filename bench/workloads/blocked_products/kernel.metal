#include <metal_stdlib>
using namespace metal;

constant constexpr int BLOCK = 64;  // A group makes this many rows and columns of c.
constant constexpr int DEPTH = 16;

// Each of 256 threads keeps 4 x 4 results in registers.
kernel void register_tiles(const device float* a, const device float* b, device float* c,
                           constant int& n, uint2 group [[threadgroup_position_in_grid]],
                           uint tid [[thread_index_in_threadgroup]]) {
  constexpr int TILE = 4;
  threadgroup float a_tile[DEPTH][BLOCK];
  threadgroup float b_tile[DEPTH][BLOCK];
  a += group.y * BLOCK * n;
  b += group.x * BLOCK;
  c += group.y * BLOCK * n + group.x * BLOCK;
  const int row = tid / (BLOCK / TILE) * TILE;
  const int column = tid % (BLOCK / TILE) * TILE;

  float sums[TILE][TILE] = {};
  for (int start = 0; start < n; start += DEPTH) {
    for (int i = tid; i < BLOCK * DEPTH; i += 256) {
      a_tile[i % DEPTH][i / DEPTH] = a[i / DEPTH * n + start + i % DEPTH];
      b_tile[i / BLOCK][i % BLOCK] = b[(start + i / BLOCK) * n + i % BLOCK];
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (int k = 0; k < DEPTH; k++) {
      float left[TILE], right[TILE];
      for (int i = 0; i < TILE; i++) left[i] = a_tile[k][row + i];
      for (int j = 0; j < TILE; j++) right[j] = b_tile[k][column + j];
      for (int i = 0; i < TILE; i++) {
        for (int j = 0; j < TILE; j++) sums[i][j] += left[i] * right[j];
      }
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
  }

  for (int i = 0; i < TILE; i++) {
    for (int j = 0; j < TILE; j++) c[(row + i) * n + column + j] = sums[i][j];
  }
}

// Each of 4 SIMD groups keeps 4 x 4 matrices of 8 x 8.
kernel void simdgroup_tiles(const device float* a, const device float* b, device float* c,
                            constant int& n, uint2 group [[threadgroup_position_in_grid]],
                            uint tid [[thread_index_in_threadgroup]],
                            uint warp [[simdgroup_index_in_threadgroup]]) {
  threadgroup float a_tile[BLOCK * DEPTH];
  threadgroup float b_tile[DEPTH * BLOCK];
  a += group.y * BLOCK * n;
  b += group.x * BLOCK;
  const int row = warp / 2 * 32;
  const int column = warp % 2 * 32;

  simdgroup_float8x8 sums[4][4];
  for (int i = 0; i < 4; i++) {
    for (int j = 0; j < 4; j++) sums[i][j] = make_filled_simdgroup_matrix<float, 8, 8>(0.0f);
  }
  for (int start = 0; start < n; start += DEPTH) {
    for (int i = tid * 4; i < BLOCK * DEPTH; i += 128 * 4) {
      *(threadgroup float4*)(a_tile + i) =
          *(const device float4*)(a + i / DEPTH * n + start + i % DEPTH);
      *(threadgroup float4*)(b_tile + i) =
          *(const device float4*)(b + (start + i / BLOCK) * n + i % BLOCK);
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    for (int k = 0; k < DEPTH; k += 8) {
      simdgroup_float8x8 left[4], right[4];
#pragma unroll
      for (int i = 0; i < 4; i++) {
        simdgroup_load(left[i], a_tile + (row + 8 * i) * DEPTH + k, DEPTH);
        simdgroup_load(right[i], b_tile + k * BLOCK + column + 8 * i, BLOCK);
      }
#pragma unroll
      for (int i = 0; i < 4; i++) {
#pragma unroll
        for (int j = 0; j < 4; j++) {
          simdgroup_multiply_accumulate(sums[i][j], left[i], right[j], sums[i][j]);
        }
      }
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
  }

  c += (group.y * BLOCK + row) * n + group.x * BLOCK + column;
  for (int i = 0; i < 4; i++) {
    for (int j = 0; j < 4; j++) simdgroup_store(sums[i][j], c + 8 * i * n + 8 * j, n);
  }
}

// A group unpacks a tile and its halo once, edge rule included. Each `at` is then a plain read of
// group memory. Warps take turns with the rows.
#include "pixel_result.h"

using namespace cw::image;

constexpr int power_of_two_from(int least) {
  int power = 1;
  while (power < least) power *= 2;
  return power;
}

kernel void image(device Output* output, device const In* input, constant Strip& given_strip,
                  constant float* numbers, device Findings* findings,
                  uint2 group [[threadgroup_position_in_grid]],
 uint warp [[simdgroup_index_in_threadgroup]],
 uint lane [[thread_index_in_simdgroup]]) {
  const Strip strip = given_strip;
  const Input picture{input, strip};
  using Cursor = TileCursor<Input, halo_width>;
  constexpr int tile_span = power_of_two_from(tile_rows * Cursor::row_floats);
  threadgroup float tile[tile_span + (2 * reach + 1) * Cursor::row_floats];
  const int left = group.x * tile_width, top = strip.first_output_row + group.y * tile_rows;
  const int width = min(tile_width, strip.width - left);
  const int rows = min(tile_rows, strip.first_output_row + strip.output_rows - top);

  for (int row = warp; row < rows + 2 * reach; row += warps) {
    for (int column = 0; column < width + 2 * reach; column += 32) {
      const int x = left - reach + column, y = top - reach + row;
      const Cursor cursor{tile + (row * Cursor::row_floats + column + lane)};
      if (picture.holds(x, x + 31, y, y)) {
        cursor.write(picture.inside(x + lane, y));
      } else {
        cursor.write(picture.anywhere(x + lane, y));
      }
    }
  }
  threadgroup_barrier(mem_flags::mem_threadgroup);

  for (int row = warp; row < rows; row += warps) {
    for (int first = 0; first < width; first += 32) {
      const int column = first + lane;
      if (column >= width) continue;
      // The mask changes nothing, but shows the compiler that these reads need no guards.
      const int corner = ((row * Cursor::row_floats + first) & (tile_span - 32)) + lane;
      const Cursor cursor{tile + corner + (reach * Cursor::row_floats + reach)};
      process_pixel(output, {cursor, findings}, left + column, top + row, strip, numbers);
    }
  }
}

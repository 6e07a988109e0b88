// A thread for each pixel, which unpacks whatever it reads.
#include "pixel_result.h"

using namespace cw::image;

kernel void image(device Output* output, device const In* input, constant Strip& given_strip,
                  constant float* numbers, device Findings* findings,
                  uint2 position [[thread_position_in_grid]]) {
  const Strip strip = given_strip;
  const Input picture{input, strip};
  const int x = position.x, y = strip.first_output_row + position.y;
  if (x >= strip.width) return;
  // A warp goes one way as a whole, which keeps its loads and stores together.
  const int first = x & ~31;
  if (reach == 0 || picture.holds(first - reach, first + 31 + reach, y - reach, y + reach)) {
    process_pixel(output, {{picture, x, y, false}, findings}, x, y, strip, numbers);
  } else {
    process_pixel(output, {{picture, x, y, true}, findings}, x, y, strip, numbers);
  }
}

// What both kernels do with one pixel. pixel_kernel.cpp defines, before this, the types `Out` and
// `At`, the function `evaluate`, and the constants.
#pragma once

namespace cw::image {

constexpr constant int components = components_of<decltype(evaluate(At(), 0, 0, Strip(), nullptr))>;
static_assert(components > 0,
              "the expression must give a float (grey), a float3 (RGB) or a float4 (RGBA)");

// The host reads the number of channels from this type's size.
constexpr constant bool has_colour = always_colour || (colour_if_vector && components > 1);
using Output = StoredPixel<Out, (has_colour ? 3 : 1) + has_alpha>;

inline void process_pixel(device Output* output, At at, int x, int y, Strip strip,
                          constant float* numbers) {
  const float4 value = as_rgba(evaluate(at, x, y, strip, numbers), at.read(0, 0).a);
  const long index = long(y - strip.first_output_row) * strip.width + x;
  store<flattens, takes_luma>(output + index, value, at.findings);
}

}  // namespace cw::image

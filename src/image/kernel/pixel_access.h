// Turns stored pixels into float4 RGBA, and an expression's value into a stored pixel.
#pragma once

#include <metal_stdlib>

#include "edges.h"
#include "mixed_arguments.h"

namespace cw::image {

using namespace metal;

// These three have twins on the host.
enum class Edge { clamp, zero, wrap, mirror };

struct Strip {
  int width, height;  // Of the whole image.
  int first_input_row, first_output_row, output_rows;
};

struct Findings {
  uint bad_offset;  // dx and dy as shorts, in one word, so that two threads cannot mix theirs.
  uint has_fractional_offset;
  uint has_no_value;
  uint has_colour;
};

// The quotient, correctly rounded, so that 51 is not above 0.2. The first product is exact.
inline float unpack(uchar sample) { return sample * 0x1.01p-8f + sample * 0x1.010102p-24f; }
inline float unpack(ushort sample) { return sample * 0x1p-16f + sample * 0x1.0001p-32f; }
inline float unpack(half sample) { return sample; }
inline float unpack(float sample) { return sample; }

template <class Sample>
Sample pack(float value) {
  if constexpr (is_integral_v<Sample>) {
    value = value > 0 ? value : 0;
    value = value < 1 ? value : 1;
    // Adding 2^23 rounds to a whole number, and leaves it in the low bits.
    return Sample(as_type<uint>(value * numeric_limits<Sample>::max() + 0x1p23f));
  } else {
    return Sample(value);
  }
}

/// The input, as it is stored.
template <class Sample, int channels, bool is_cmyk, Edge edge>
struct Picture {
  static constexpr constant bool has_colour = channels >= 3;
  static constexpr constant bool has_alpha = channels % 2 == is_cmyk;
  static constexpr constant bool is_opaque = !has_alpha && edge != Edge::zero;

  device const Sample* rows;
  Strip strip;

  float4 inside(int x, int y) const {
    device const Sample* pixel =
        rows + (long(y - strip.first_input_row) * strip.width + x) * channels;
    const float alpha = has_alpha ? unpack(pixel[channels - 1]) : 1;
    if constexpr (has_colour) {
      const float3 first(unpack(pixel[0]), unpack(pixel[1]), unpack(pixel[2]));
      if constexpr (is_cmyk) return float4((1 - first) * (1 - unpack(pixel[3])), alpha);
      return float4(first, alpha);
    }
    return float4(float3(unpack(pixel[0])), alpha);
  }

  float4 anywhere(int x, int y) const {
    if (edge == Edge::mirror)
      return inside(mirror_index(x, strip.width), mirror_index(y, strip.height));
    const float4 nearest = inside(clamp_index(x, strip.width), clamp_index(y, strip.height));
    return edge == Edge::zero && !holds(x, x, y, y) ? float4(0) : nearest;
  }

  bool holds(int left, int right, int top, int bottom) const {
    return (left >= 0) & (right < strip.width) & (top >= 0) & (bottom < strip.height);
  }
};

/// Reads around one pixel of a picture.
template <class Picture>
struct DirectReader {
  Picture picture;
  int x, y;
  bool is_near_edge;  // A constant in each copy of the expression.

  float4 operator()(int dx, int dy) const {
    return is_near_edge ? picture.anywhere(x + dx, y + dy) : picture.inside(x + dx, y + dy);
  }
};

/// Reads and writes around one pixel of a tile: unpacked rows, with each channel's floats together.
template <class Picture, int width>
struct TileCursor {
  static constexpr constant int planes = (Picture::has_colour ? 3 : 1) + !Picture::is_opaque;
  static constexpr constant int row_floats = planes * width;

  threadgroup float* place;

  float4 operator()(int dx, int dy) const {
    threadgroup const float* first = place + (dy * row_floats + dx);
    const float3 colour =
        Picture::has_colour ? float3(first[0], first[width], first[2 * width]) : float3(first[0]);
    return float4(colour, Picture::is_opaque ? 1 : first[(planes - 1) * width]);
  }

  void write(float4 pixel) const {
    place[0] = pixel.r;
    if (Picture::has_colour) place[width] = pixel.g;
    if (Picture::has_colour) place[2 * width] = pixel.b;
    if (!Picture::is_opaque) place[(planes - 1) * width] = pixel.a;
  }
};

/// The `at` of an expression.
template <class Reader, int radius>
struct Neighbours {
  Reader read;
  device Findings* findings;

  template <class X, class Y>
  float4 operator()(X given_dx, Y given_dy) const {
    const int dx = int(given_dx), dy = int(given_dy);
    if (X(dx) != given_dx || Y(dy) != given_dy) findings->has_fractional_offset = 1;
    if (uint(dx + radius) <= 2 * radius && uint(dy + radius) <= 2 * radius) return read(dx, dy);
    findings->bad_offset = as_short(dx) << 16 | as_short(dy);
    return 0;
  }

  static uint as_short(int offset) { return clamp(offset, -32767, 32767) & 0xffff; }
};

/// 0 for a type that cannot be a pixel.
template <class Value>
constexpr constant int components_of = is_arithmetic_v<Value> ? 1 : 0;
template <class T, int count>
constexpr constant int components_of<vec<T, count>> = count == 3 || count == 4 ? count : 0;

template <class Value>
float4 as_rgba(Value value, float alpha) {
  if constexpr (components_of<Value> == 4) {
    return float4(value);
  } else if constexpr (components_of<Value> != 0) {
    return float4(float3(value), alpha);
  }
  return 0;
}

template <class Sample, int channels>
struct StoredPixel {
  Sample samples[channels];
};

template <class Sample>
bool same(Sample a, Sample b) {
  return a == b || (a != a && b != b);
}

/// If the output has no colour, the value either becomes its luma or is checked for having none.
template <bool flattens, bool takes_luma, class Sample, int channels>
void store(device StoredPixel<Sample, channels>* pixel, float4 value, device Findings* findings) {
  if (flattens) value.rgb = value.rgb * saturate(value.a) + (1 - saturate(value.a));
  const Sample red = pack<Sample>(value.r), green = pack<Sample>(value.g),
               blue = pack<Sample>(value.b);
  const bool is_grey = same(red, green) && same(green, blue);
  if constexpr (channels >= 3) {
    pixel->samples[0] = red;
    pixel->samples[1] = green;
    pixel->samples[2] = blue;
  } else if constexpr (takes_luma) {
    const float3 shown = is_integral_v<Sample> ? saturate(value.rgb) : value.rgb;
    pixel->samples[0] = is_grey ? red : pack<Sample>(dot(shown, float3(0.299f, 0.587f, 0.114f)));
  } else {
    pixel->samples[0] = red;
    if (!is_grey) findings->has_colour = 1;
  }
  if (channels % 2 == 0) pixel->samples[channels - 1] = pack<Sample>(value.a);
}

}  // namespace cw::image

// Each step here is rounded to the type that MLX computes it in, so that the numbers are equal.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <numbers>
#include <optional>
#include <random>

#include "mlxc/array_value.hpp"
#include "mlxc/device.hpp"
#include "mlxc/threefry.hpp"

using namespace crosswarp;
using namespace crosswarp::mlxc;

namespace {

thread_local std::optional<Key> sequence_key;

Key key_from_seed(std::uint64_t seed) {
  return {static_cast<std::uint32_t>(seed >> 32), static_cast<std::uint32_t>(seed)};
}

Key to_key(mlx_array handle) {
  const Array& array = array_of(handle, "key");
  if (array.dtype() != Dtype::uint32 || array.shape() != Shape{2}) {
    throw LaunchError(fmt::format(
        "a key is uint32 with the shape (2), but got {} with {}; make one with mlx_random_key",
        name_of(array.dtype()), shape_text(array.shape())));
  }
  const auto* words = static_cast<const std::uint32_t*>(array.data());
  return {words[0], words[array.strides()[0]]};
}

std::pair<Key, Key> split(Key key) {
  std::array<std::uint32_t, 4> words{};
  fill_random_words(key, words);
  return {{words[0], words[1]}, {words[2], words[3]}};
}

Key given_or_next_key(mlx_array handle) {
  if (handle.ctx != nullptr) return to_key(handle);
  if (!sequence_key) {
    std::random_device entropy;
    sequence_key = {entropy(), entropy()};
  }
  const auto [kept, drawn] = split(*sequence_key);
  sequence_key = kept;
  return drawn;
}

Array random_words(const Shape& shape, Key key) {
  Array words = Array::empty(shape, Dtype::uint32);
  fill_random_words(key, words.elements<std::uint32_t>());
  return words;
}

Array random_bits(const Shape& shape, int width, mlx_array key) {
  if (width == 4) return random_words(shape, given_or_next_key(key));
  if (width != 1 && width != 2) {
    throw LaunchError(fmt::format("expected a width of 1, 2 or 4 bytes, but got {}", width));
  }
  Array result = Array::empty(shape, width == 1 ? Dtype::uint8 : Dtype::uint16);
  const Array words = random_words({(result.size() * width + 3) / 4}, given_or_next_key(key));
  if (result.size() != 0) std::memcpy(result.data(), words.data(), result.nbytes());
  return result;
}

// In [0, 1), with the precision of `dtype`.
double unit_sample(std::uint32_t word, Dtype dtype) {
  const float below_one = 1 - (dtype == Dtype::float16    ? 0x1p-11F
                               : dtype == Dtype::bfloat16 ? 0x1p-8F
                                                          : 0x1p-24F);
  return round_to(dtype, std::min(static_cast<float>(word) * 0x1p-32F, below_one));
}

double uniform_sample(std::uint32_t word, double low, double high, Dtype dtype) {
  const double range = round_to(dtype, high - low);
  return round_to(dtype, round_to(dtype, range * unit_sample(word, dtype)) + low);
}

// One float for each element of `shape`, or a single one for them all.
Array bound_values(const Array& bound, const Shape& shape, Dtype dtype) {
  const Array broadcast = broadcast_to(bound, shape);
  return (bound.size() == 1 ? bound : broadcast).astype(dtype).astype(Dtype::float32);
}

Array uniform(const Array& low, const Array& high, const Shape& shape, Dtype dtype, mlx_array key) {
  if (dtype != Dtype::float32 && dtype != Dtype::float16 && dtype != Dtype::bfloat16) {
    throw LaunchError(
        fmt::format("expected float32, float16 or bfloat16, but got {}", name_of(dtype)));
  }
  const Array lows = bound_values(low, shape, dtype);
  const Array highs = bound_values(high, shape, dtype);
  const Array words = random_words(shape, given_or_next_key(key));
  const auto at = [](std::span<const float> bounds, std::size_t i) {
    return bounds[bounds.size() == 1 ? 0 : i];
  };
  return generate_floats(
      shape, dtype,
      [&, word = words.elements<const std::uint32_t>(), from = lows.elements<const float>(),
       to = highs.elements<const float>()](std::size_t i) {
        return uniform_sample(word[i], at(from, i), at(to, i), dtype);
      });
}

// x times a polynomial in log(1 - x^2), with the coefficients that MLX uses.
float inverse_erf(float x) {
  static constexpr std::array central = {
      0x1.75c000p-28F,  0x1.33b402p-23F, 0x1.499232p-20F, 0x1.e52cd2p-24F, -0x1.d70bd0p-15F,
      -0x1.35be90p-13F, 0x1.2f6400p-9F,  0x1.7a1e50p-7F,  -0x1.db2aeep-3F, 0x1.c5bf88p-1F};
  static constexpr std::array tail = {0.0F,
                                      0x1.4deb44p-32F,
                                      0x1.f7c9aep-26F,
                                      0x1.47e512p-20F,
                                      0x1.dca7dep-16F,
                                      0x1.9cab92p-12F,
                                      0x1.8cc0dep-9F,
                                      0x1.3ca920p-8F,
                                      -0x1.0eff66p-2F,
                                      0x1.ae16a4p-1F};
  const float logarithm = std::log(std::fma(-x, x, 1.0F));
  float sum = 0;
  for (const float coefficient : logarithm < -6.125F ? tail : central)
    sum = std::fma(sum, logarithm, coefficient);
  return x * sum;
}

// Normal with a variance of 1/2.
float normal_sample(std::uint32_t word) {
  return inverse_erf(static_cast<float>(uniform_sample(word, -1 + 0x1p-24, 1, Dtype::float32)));
}

Array complex_normal(const Shape& shape, float loc, float scale, Key key) {
  Array result = Array::empty(shape, Dtype::complex64);
  const Array words = random_words({result.size(), 2}, key);
  const auto* word = words.elements<const std::uint32_t>().data();
  for (auto& value : result.elements<std::complex<float>>()) {
    value = {loc + scale * normal_sample(word[0]), scale * normal_sample(word[1])};
    word += 2;
  }
  return result;
}

Array normal(const Shape& shape, Dtype dtype, float loc, float scale, mlx_array key) {
  if (dtype == Dtype::bool_ || is_integer(dtype)) {
    throw LaunchError(fmt::format("expected a float or complex dtype, but got {}", name_of(dtype)));
  }
  if (dtype == Dtype::complex64) return complex_normal(shape, loc, scale, given_or_next_key(key));
  const Array words = random_words(shape, given_or_next_key(key));
  const double offset = round_to(dtype, loc);
  const double factor =
      round_to(dtype, round_to(dtype, std::numbers::sqrt2) * round_to(dtype, scale));
  return generate_floats(
      shape, dtype, [&, word = words.elements<const std::uint32_t>()](std::size_t i) {
        return offset + round_to(dtype, factor * round_to(dtype, normal_sample(word[i])));
      });
}

}  // namespace

int mlx_random_key(mlx_array* res, uint64_t seed) {
  return store(__func__, res, [&] { return Array::copy_of(key_from_seed(seed)); });
}

int mlx_random_seed(uint64_t seed) {
  sequence_key = key_from_seed(seed);
  return 0;
}

int mlx_random_split(mlx_array* res_0, mlx_array* res_1, const mlx_array key, const mlx_stream s) {
  return store_on(__func__, s, res_0, [&] {
    const auto [first, second] = split(to_key(key));
    ArrayValue result = Array::copy_of(first);
    assign(res_1, Array::copy_of(second));
    return result;
  });
}

int mlx_random_split_num(mlx_array* res, const mlx_array key, int num, const mlx_stream s) {
  return store_on(__func__, s, res, [&] {
    const std::array shape = {num, 2};
    return random_words(to_shape(shape.data(), shape.size()), to_key(key));
  });
}

int mlx_random_bits(mlx_array* res, const int* shape, size_t shape_num, int width,
                    const mlx_array key, const mlx_stream s) {
  return store_on(__func__, s, res,
                  [&] { return random_bits(to_shape(shape, shape_num), width, key); });
}

int mlx_random_uniform(mlx_array* res, const mlx_array low, const mlx_array high, const int* shape,
                       size_t shape_num, mlx_dtype dtype, const mlx_array key, const mlx_stream s) {
  return store_on(__func__, s, res, [&] {
    return uniform(array_of(low, "low"), array_of(high, "high"), to_shape(shape, shape_num),
                   to_dtype(dtype), key);
  });
}

int mlx_random_normal(mlx_array* res, const int* shape, size_t shape_num, mlx_dtype dtype,
                      float loc, float scale, const mlx_array key, const mlx_stream s) {
  return store_on(__func__, s, res, [&] {
    return normal(to_shape(shape, shape_num), to_dtype(dtype), loc, scale, key);
  });
}

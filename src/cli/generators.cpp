#include "cli/generators.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "cli/conversion.hpp"
#include "cli/errors.hpp"
#include "cli/numbers.hpp"

namespace crosswarp::cli {
namespace {

Array iota(std::int64_t size, Dtype dtype, const std::string& parameter_name) {
  const auto part = [](std::int64_t first, std::int64_t count) {
    Array numbers = Array::empty({count}, Dtype::int64);
    const auto elements = numbers.elements<std::int64_t>();
    std::iota(elements.begin(), elements.end(), first);
    return numbers;
  };
  const Converted converted = convert(size, part, dtype);
  if (converted.rounded != 0)
    note_conversion(fmt::format("iota for '{}'", parameter_name), converted);
  return converted.array;
}

// The whole numbers from 0 to 2^digits - 1 all fit the dtype.
int exact_digits(Dtype dtype) {
  if (dtype == Dtype::bool_) return 1;
  if (dtype == Dtype::bfloat16) return 8;
  if (dtype == Dtype::float16) return 11;
  if (dtype == Dtype::float32) return 24;
  const int sign_bits = name_of(dtype).starts_with('u') ? 0 : 1;
  return std::min(static_cast<int>(8 * size_of(dtype)) - sign_bits, 53);
}

// The standard fixes what this engine gives, but not what its distributions give.
Array random(std::int64_t size, std::int64_t elements, Dtype dtype, const std::string& seed_text) {
  const std::vector<unsigned char> seed_bytes(seed_text.begin(), seed_text.end());
  std::seed_seq seed(seed_bytes.begin(), seed_bytes.end());
  std::mt19937_64 engine(seed);
  const std::uint64_t steps = std::uint64_t{1} << exact_digits(dtype);
  const std::uint64_t limit = is_float(dtype) ? steps : std::min<std::uint64_t>(steps, elements);
  const double unit = is_float(dtype) ? 1 / static_cast<double>(steps) : 1;
  const auto part = [&](std::int64_t /*first*/, std::int64_t count) {
    Array numbers = Array::empty({count}, Dtype::float64);
    for (double& number : numbers.elements<double>())
      number = static_cast<double>(engine() % limit) * unit;
    return numbers;
  };
  return convert(size, part, dtype).array;
}

}  // namespace

std::optional<Generator> parse_generator(std::string_view text) {
  using Kind = Generator::Kind;
  constexpr std::pair<std::string_view, Kind> prefixes[] = {
      {"zeros:", Kind::zeros}, {"iota:", Kind::iota}, {"random:", Kind::random}};
  for (const auto& [prefix, kind] : prefixes) {
    if (text.starts_with(prefix)) return Generator{kind, parse_count(text.substr(prefix.size()))};
  }
  return std::nullopt;
}

Array generate(Generator generator, std::int64_t components, Dtype dtype,
               const std::string& parameter_name) {
  if (components != 0 &&
      generator.elements > std::numeric_limits<std::int64_t>::max() / components) {
    refuse("{} elements are more than memory can hold", generator.elements);
  }
  const std::int64_t size = generator.elements * components;
  if (generator.kind == Generator::Kind::zeros) return Array::zeros({size}, dtype);
  if (generator.kind == Generator::Kind::iota) return iota(size, dtype, parameter_name);
  return random(size, generator.elements, dtype, parameter_name);
}

}  // namespace crosswarp::cli

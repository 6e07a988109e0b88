#include "cli/conversion.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>

#include "cli/errors.hpp"
#include "cli/numbers.hpp"

namespace crosswarp::cli {
namespace {

constexpr std::int64_t part_size = 1 << 14;

// A value of any real dtype, exactly: 64-bit integers need more digits than one double has.
struct Exact {
  double nearest = 0;
  double remainder = 0;
};

template <class Integer>
Exact exact(Integer value) {
  const Integer low = value & 0xffff;  // The other 48 bits fit a double.
  const auto high = static_cast<double>(value - low);
  const double nearest = high + static_cast<double>(low);
  return {nearest, high - nearest + static_cast<double>(low)};
}

Exact exact(double value) { return {value, 0}; }

template <class T>
std::vector<Exact> exact_values_as(const Array& array) {
  const Array wide = array.astype(dtype_of<T>());
  std::vector<Exact> values(wide.size());
  std::ranges::transform(wide.elements<const T>(), values.begin(),
                         [](T value) { return exact(value); });
  return values;
}

std::vector<Exact> exact_values(const Array& array) {
  if (array.dtype() == Dtype::int64) return exact_values_as<std::int64_t>(array);
  if (array.dtype() == Dtype::uint64) return exact_values_as<std::uint64_t>(array);
  return exact_values_as<double>(array);
}

bool is_same(Exact a, Exact b) {
  return (a.nearest == b.nearest && a.remainder == b.remainder) ||
         (std::isnan(a.nearest) && std::isnan(b.nearest));
}

}  // namespace

bool is_float(Dtype dtype) {
  return dtype == Dtype::float16 || dtype == Dtype::bfloat16 || dtype == Dtype::float32 ||
         dtype == Dtype::float64;
}

Array slice(const Array& array, std::int64_t first, std::int64_t count) {
  return Array::view(static_cast<char*>(array.data()) + first * size_of(array.dtype()), {count},
                     array.dtype());
}

Converted convert(const Array& flat, Dtype dtype) {
  if (flat.dtype() == dtype) return {flat};
  return convert(
      flat.size(),
      [&](std::int64_t first, std::int64_t count) { return slice(flat, first, count); }, dtype);
}

Converted convert(std::int64_t size, const std::function<Array(std::int64_t, std::int64_t)>& part,
                  Dtype dtype) {
  Converted result{Array::empty({size}, dtype)};
  for (std::int64_t first = 0; first < size; first += part_size) {
    const std::int64_t count = std::min(part_size, size - first);
    const Array source = part(first, count);
    const Array target = source.astype(dtype);
    const std::vector<Exact> before = exact_values(source);
    const std::vector<Exact> after = exact_values(target);
    for (std::int64_t i = 0; i < count; ++i) {
      if (is_same(before[i], after[i])) continue;
      if (!is_float(dtype) || std::isinf(after[i].nearest)) {
        refuse("{}{} does not fit {}", list_text(slice(source, i, 1)),
               size > 1 ? fmt::format(" (at flat index {})", first + i) : "", name_of(dtype));
      }
      ++result.rounded;
      if (after[i].nearest == 0) ++result.flushed_to_zero;
    }
    std::memcpy(slice(result.array, first, count).data(), target.data(), target.nbytes());
  }
  return result;
}

void note_conversion(std::string_view what, const Converted& converted) {
  std::string effect = converted.rounded == 0
                           ? "exactly"
                           : fmt::format("which rounded {} of {}", converted.rounded,
                                         counted(converted.array.size(), "value"));
  if (converted.flushed_to_zero != 0)
    effect += fmt::format(", {} of them to 0", converted.flushed_to_zero);
  const std::string note = fmt::format("crosswarp: note: converted {} to {}, {}\n", what,
                                       name_of(converted.array.dtype()), effect);
  std::fputs(note.c_str(), stderr);
}

}  // namespace crosswarp::cli

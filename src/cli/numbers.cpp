#include "cli/numbers.hpp"

#include <fmt/ranges.h>

#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "cli/conversion.hpp"
#include "cli/errors.hpp"

namespace crosswarp::cli {
namespace {

std::vector<std::string_view> split_at_commas(std::string_view text) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    parts.push_back(trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::optional<Scalar> parse_integer(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  if (hex) text.remove_prefix(2);
  std::uint64_t magnitude = 0;
  const char* last = std::to_address(text.end());
  const auto [end, error] =
      std::from_chars(std::to_address(text.begin()), last, magnitude, hex ? 16 : 10);
  if (error != std::errc() || end != last) return std::nullopt;
  if (!negative) return magnitude;
  // -0 is left to be a float, which keeps its sign.
  if (magnitude == 0 || magnitude > std::uint64_t{1} << 63) return std::nullopt;
  return static_cast<std::int64_t>(-magnitude);
}

double parse_float(std::string_view text) {
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const double value = std::strtod(terminated.c_str(), &end);
  const bool out_of_range = errno == ERANGE && (value == 0 || std::isinf(value));
  const std::string_view suffix = end;
  if (end == terminated.c_str() || !(suffix.empty() || suffix == "f"))
    refuse("'{}' is not a number", text);
  if (out_of_range) refuse("{} is out of range", text);
  return value;
}

// The number as a 1-element array of the widest dtype of its kind.
Array exact_array(const Scalar& number) {
  return std::visit(
      []<class T>(T value) -> Array {
        if constexpr (std::is_arithmetic_v<T>)
          return Array::full({1}, value, dtype_of<T>());
        else
          refuse("expected a real number");
      },
      number.value());
}

Array parse_element(std::string_view text, Dtype dtype) {
  const Scalar number = parse_number(text);
  const auto* real = std::get_if<double>(&number.value());
  if (real != nullptr && !is_float(dtype) && std::abs(*real) >= 0x1p53) {
    // Beyond this a double has lost digits that the integer would need.
    refuse("{} is out of range for {}, or needs to be written in whole digits", text,
           name_of(dtype));
  }
  const Converted converted = convert(exact_array(number), dtype);
  if (converted.flushed_to_zero != 0)
    refuse("{} is too small for {}, and would become 0", text, name_of(dtype));
  if (real == nullptr || dtype != Dtype::float32) return converted.array;
  // Rounded once: by way of a double, a few numbers would end on the wrong side of a tie.
  return Array::full({1}, std::strtof(std::string(text).c_str(), nullptr), dtype);
}

template <class T>
std::string joined_as(const Array& array) {
  return fmt::format("{}",
                     fmt::join(array.astype(dtype_of<T>()).template elements<const T>(), ", "));
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

Scalar parse_number(std::string_view text) {
  text = trimmed(text);
  if (text.empty()) refuse("a number is missing");
  if (text == "true" || text == "True") return true;
  if (text == "false" || text == "False") return false;
  if (const auto integer = parse_integer(text)) return *integer;
  return parse_float(text);
}

std::int64_t parse_count(std::string_view text) {
  const std::int64_t count = parse_element(text, Dtype::int64).elements<const std::int64_t>()[0];
  if (count < 0) refuse("expected a count, but {} is negative", count);
  return count;
}

Size3 parse_size(std::string_view option, std::string_view text) {
  return in_context(fmt::format("{} {}", option, text), [&] {
    const auto parts = split_at_commas(text);
    if (parts.size() > 3) refuse("expected X[,Y[,Z]], but got {} numbers", parts.size());
    Size3 size;
    for (int axis = 0; axis < std::ssize(parts); ++axis) {
      if (axis > 0 && parts[axis].size() == 3 && parts[axis].starts_with('0')) {
        refuse("commas separate the axes; write a count without them, as in 1000");
      }
      size[axis] = parse_count(parts[axis]);
    }
    return size;
  });
}

Array parse_list(std::string_view text, Dtype dtype) {
  text = trimmed(text);
  if (text == "[]") return Array::empty({0}, dtype);
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  auto parts = split_at_commas(text);
  if (parts.size() > 1 && parts.back().empty()) parts.pop_back();
  Array list = Array::empty({std::ssize(parts)}, dtype);
  for (std::int64_t i = 0; i < list.size(); ++i) {
    std::memcpy(slice(list, i, 1).data(), parse_element(parts[i], dtype).data(), size_of(dtype));
  }
  return list;
}

std::string list_text(const Array& array) {
  if (array.dtype() == Dtype::bool_) return joined_as<bool>(array);
  if (array.dtype() == Dtype::uint64) return joined_as<std::uint64_t>(array);
  if (array.dtype() == Dtype::float64) return joined_as<double>(array);
  return is_float(array.dtype()) ? joined_as<float>(array) : joined_as<std::int64_t>(array);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace crosswarp::cli

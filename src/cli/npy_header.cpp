#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <limits>
#include <set>
#include <utility>

#include "cli/errors.hpp"
#include "cli/npy.hpp"
#include "cli/numbers.hpp"

namespace crosswarp::cli {
namespace {

constexpr bool is_little_endian = std::endian::native == std::endian::little;
constexpr char native_order = is_little_endian ? '<' : '>';
constexpr char swapped_order = is_little_endian ? '>' : '<';
constexpr int max_record_depth = 32;
constexpr std::int64_t max_bytes = std::int64_t{1} << 60;

struct TypeCode {
  std::string_view code;
  Dtype component;
  NpyType::Kind kind = NpyType::Kind::real;
};

constexpr auto type_codes =
    std::to_array<TypeCode>({{"b1", Dtype::bool_},
                             {"u1", Dtype::uint8},
                             {"u2", Dtype::uint16},
                             {"u4", Dtype::uint32},
                             {"u8", Dtype::uint64},
                             {"i1", Dtype::int8},
                             {"i2", Dtype::int16},
                             {"i4", Dtype::int32},
                             {"i8", Dtype::int64},
                             {"f2", Dtype::float16},
                             {"f4", Dtype::float32},
                             {"f8", Dtype::float64},
                             {"c8", Dtype::float32, NpyType::Kind::complex},
                             {"c16", Dtype::float64, NpyType::Kind::complex}});

std::int64_t bytes_of(const Shape& shape, std::int64_t item_bytes) {
  if (item_bytes > max_bytes) refuse("the dtype is too large");
  std::int64_t bytes = std::max<std::int64_t>(item_bytes, 1);
  for (const std::int64_t length : shape) {
    if (length > max_bytes / bytes) refuse("the shape ({}) is too large", fmt::join(shape, ", "));
    bytes *= std::max<std::int64_t>(length, 1);
  }
  return std::ranges::count(shape, 0) != 0 || item_bytes == 0 ? 0 : bytes;
}

// Reads the few Python literals that a header can hold.
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  NpyHeader header() {
    NpyHeader result;
    std::set<std::string_view> keys;
    sequence("{", "}", [&] {
      const std::string_view key = string();
      expect(":");
      if (key == "descr")
        result.type = type(0);
      else if (key == "shape")
        result.shape = shape();
      else if (key == "fortran_order")
        result.fortran_order = boolean();
      else
        damaged("descr, fortran_order or shape");
      keys.insert(key);
    });
    if (keys.size() != 3) damaged("descr, fortran_order and shape");
    if (!trimmed(rest_).empty()) damaged("its end");
    bytes_of(result.shape, result.type.item_bytes);
    result.byte_swapped = byte_swapped_;
    return result;
  }

 private:
  [[noreturn]] static void damaged(std::string_view expected) {
    refuse("the .npy header is damaged: expected {}", expected);
  }

  bool next_is(std::string_view token) {
    rest_ = trimmed(rest_);
    return rest_.starts_with(token);
  }

  bool accept(std::string_view token) {
    if (!next_is(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) damaged(fmt::format("'{}'", token));
  }

  template <class ReadItem>
  void sequence(std::string_view open, std::string_view close, ReadItem read_item) {
    expect(open);
    while (!accept(close)) {
      read_item();
      if (!next_is(close)) expect(",");
    }
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) damaged("True or False");
    return false;
  }

  std::string_view string() {
    if (!next_is("'") && !next_is("\"")) damaged("a string");
    for (std::size_t end = 1; end < rest_.size(); end += rest_[end] == '\\' ? 2 : 1) {
      if (rest_[end] == rest_[0])
        return std::exchange(rest_, rest_.substr(end + 1)).substr(1, end - 1);
    }
    damaged("the end of a string");
  }

  std::int64_t length() {
    rest_ = trimmed(rest_);
    std::int64_t value = 0;
    const char* first = std::to_address(rest_.begin());
    const auto [end, error] = std::from_chars(first, first + rest_.size(), value);
    if (error != std::errc() || value < 0) damaged("a length from 0 to 2^63");
    rest_.remove_prefix(end - first);
    accept("L");  // Python 2 wrote this.
    return value;
  }

  Shape shape() {
    Shape lengths;
    sequence("(", ")", [&] { lengths.push_back(length()); });
    return lengths;
  }

  NpyType plain_type(std::string_view descr) {
    std::string_view code = descr;
    if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
    if (code.starts_with('V'))
      return {NpyType::Kind::bytes, Dtype::uint8, HeaderParser(code.substr(1)).length()};
    const auto found = std::ranges::find(type_codes, code, &TypeCode::code);
    if (found == type_codes.end()) {
      refuse(
          "the dtype '{}' is not one that a kernel can take; save it as integers or floats of at "
          "most 64 bits",
          descr.substr(0, 16));
    }
    const auto bytes = static_cast<std::int64_t>(size_of(found->component));
    byte_swapped_ |= bytes > 1 && descr.starts_with(swapped_order);
    return {found->kind, found->component,
            found->kind == NpyType::Kind::complex ? 2 * bytes : bytes};
  }

  // (name, type) or (name, type, shape), where the name may be (title, name). Gives its bytes.
  std::int64_t field(int depth) {
    expect("(");
    if (next_is("("))
      sequence("(", ")", [&] { string(); });
    else
      string();
    expect(",");
    const std::int64_t item_bytes = type(depth).item_bytes;
    const Shape lengths = accept(",") && next_is("(") ? shape() : Shape{};
    expect(")");
    return bytes_of(lengths, item_bytes);
  }

  NpyType type(int depth) {
    if (!next_is("[")) return plain_type(string());
    if (depth == max_record_depth) refuse("the dtype nests more than {} records", max_record_depth);
    const std::string_view start = rest_;
    NpyType record{NpyType::Kind::record, Dtype::uint8, 0};
    sequence("[", "]",
             [&] { record.item_bytes = bytes_of({record.item_bytes + field(depth + 1)}, 1); });
    if (byte_swapped_)
      refuse(
          "a record's fields must be in this machine's byte order; convert it with "
          "astype(dtype.newbyteorder('='))");
    record.fields = start.substr(0, rest_.data() - start.data());
    return record;
  }

  std::string_view rest_;
  bool byte_swapped_ = false;
};

std::string descr_of(const NpyType& type) {
  if (type.kind == NpyType::Kind::record) return type.fields;
  if (type.kind == NpyType::Kind::bytes) return fmt::format("'|V{}'", type.item_bytes);
  const auto found = std::ranges::find_if(type_codes, [&](const TypeCode& entry) {
    return entry.kind == type.kind && entry.component == type.component;
  });
  if (found == type_codes.end())
    throw Error(fmt::format(".npy has no {}", name_of(type.component)));
  return fmt::format("'{}{}'", type.item_bytes == 1 ? '|' : native_order, found->code);
}

}  // namespace

NpyHeader parse_npy_header(std::string_view text) { return HeaderParser(text).header(); }

std::string npy_header_text(const NpyType& type, const Shape& shape) {
  return fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}", descr_of(type),
                     fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace crosswarp::cli

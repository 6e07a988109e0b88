#include "core/print_format.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosswarp {
namespace {

using Type = SentArgument::Type;

std::string_view take_any_of(std::string_view& rest, std::string_view characters) {
  const std::string_view taken = rest.substr(0, rest.find_first_not_of(characters));
  rest.remove_prefix(taken.size());
  return taken;
}

int take_number(std::string_view& rest, int if_absent) {
  if (rest.starts_with('*')) {
    rest.remove_prefix(1);
    return FormatPiece::from_argument;
  }
  const std::string_view digits = take_any_of(rest, "0123456789");
  int number = 0;
  for (const char digit : digits) {
    number = std::min(number * 10 + (digit - '0'), FormatPiece::max_number + 1);
  }
  return digits.empty() ? if_absent : number;
}

void take_conversion(std::string_view& rest, FormatPiece& piece) {
  const std::string_view start = rest;
  rest.remove_prefix(1);
  piece.flags = take_any_of(rest, "-+ #0");
  piece.width = take_number(rest, FormatPiece::absent);
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    piece.precision = take_number(rest, 0);
  }
  piece.length = take_any_of(rest, "hljztL");
  if (!rest.empty()) {
    piece.letter = rest.front();
    rest.remove_prefix(1);
  }
  piece.written = start.substr(0, start.size() - rest.size());
}

bool is_real(char letter) { return std::string_view("fFeEgGaA").find(letter) != std::string::npos; }

bool is_supported(const FormatPiece& piece) {
  const std::string_view length = piece.length;
  if (is_real(piece.letter)) return length.empty() || length == "l" || length == "L";
  if (piece.letter == 's' || piece.letter == 'p' || piece.letter == 'c') return length.empty();
  return piece.is_integer() && (length.size() < 2 || length == "hh" || length == "ll");
}

const char* describe(Type type) {
  switch (type) {
    case Type::int32:
      return "a 32-bit integer (%d, %u)";
    case Type::int64:
      return "a 64-bit integer (%lld, %llu)";
    case Type::real:
      return "a floating-point number (%f, %g)";
    case Type::pointer:
      return "a pointer (%p; %s needs a constant format)";
    default:
      return "a string (%s)";
  }
}

bool fits(const FormatPiece& piece, Type type, IntegerWidths widths) {
  const bool is_text = type == Type::constant_text || type == Type::sent_text;
  if (piece.letter == 's') return is_text;
  if (piece.letter == 'p') return is_text || type == Type::pointer;
  if (is_real(piece.letter)) return type == Type::real;
  if (type != Type::int32 && type != Type::int64) return false;
  return widths == IntegerWidths::ignored || piece.is_long() == (type == Type::int64);
}

}  // namespace

Format parse_format(std::string_view text) {
  Format format;
  while (!text.empty() && format.error.empty()) {
    FormatPiece& piece = format.pieces.emplace_back();
    piece.text = text.substr(0, text.find('%'));
    text.remove_prefix(piece.text.size());
    if (text.starts_with("%%")) {
      piece.text = {piece.text.data(), piece.text.size() + 1};
      text.remove_prefix(2);
    } else if (!text.empty()) {
      take_conversion(text, piece);
      if (!is_supported(piece)) {
        format.error = fmt::format(
            "printf does not support '{}'; use one of %d %i %u %o %x %c %f %e %g %a %s %p, or %% "
            "for a percent sign",
            piece.written);
      } else if (std::max(piece.width, piece.precision) > FormatPiece::max_number) {
        format.error = fmt::format("printf's '{}' is wider than the limit of {}", piece.written,
                                   FormatPiece::max_number);
      }
    }
  }
  return format;
}

std::optional<std::string> misfit(const Format& format, std::span<const SentArgument> arguments,
                                  IntegerWidths widths) {
  if (!format.error.empty()) return format.error;
  std::size_t next = 0;
  for (const FormatPiece& piece : format.pieces) {
    for (std::size_t left = piece.arguments(); left > 0; --left, ++next) {
      if (next == arguments.size()) {
        return fmt::format("printf has no argument for '{}'; it was given {}", piece.written, next);
      }
      const Type type = arguments[next].type;
      if (left > 1 ? type == Type::int32 : fits(piece, type, widths)) continue;
      return fmt::format("printf's '{}' does not fit argument {}, which is {}", piece.written,
                         next + 1, describe(type));
    }
  }
  return std::nullopt;
}

}  // namespace crosswarp

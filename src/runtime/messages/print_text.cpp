#include "runtime/messages/print_text.hpp"

#include <algorithm>
#include <bit>
#include <clocale>
#include <cstdio>
#include <cstdlib>

#include "core/print_format.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

// A kernel prints a decimal point whatever the program's locale is.
class PlainLocale {
 public:
  PlainLocale() {
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    before_ = uselocale(plain);
  }
  ~PlainLocale() { uselocale(before_); }
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;

 private:
  locale_t before_;
};

std::string_view take_string(std::string_view& strings) {
  const std::string_view first = strings.substr(0, strings.find('\0'));
  strings.remove_prefix(std::min(first.size() + 1, strings.size()));
  return first;
}

// The C library's format is built here from checked parts, and always fits `value`.
template <class T>
void append(std::string& text, const FormatPiece& piece, std::string_view length, T value) {
  const std::string format = fmt::format("%{}*.*{}{}", piece.flags, length, piece.letter);
  const std::size_t start = text.size();
  for (std::size_t room = 32;;) {
    text.resize(start + room);
    const auto size = static_cast<std::size_t>(std::max(
        0, std::snprintf(&text[start], room, format.c_str(), piece.width, piece.precision, value)));
    if (size < room) return text.resize(start + size);
    room = size + 1;
  }
}

void append_value(std::string& text, FormatPiece piece, std::uint64_t word,
                  std::string_view string) {
  if (piece.letter == 'p') {
    piece.letter = 's';
    piece.precision = FormatPiece::absent;
    append(text, piece, "", word == 0 ? "(nil)" : fmt::format("{:#x}", word).c_str());
  } else if (piece.letter == 's') {
    append(text, piece, "", word == 0 ? "(null)" : std::string(string).c_str());
  } else if (!piece.is_integer()) {
    append(text, piece, "", std::bit_cast<double>(word));
  } else if (piece.is_long()) {
    append(text, piece, "ll", static_cast<unsigned long long>(word));
  } else {
    append(text, piece, piece.length, static_cast<unsigned>(word));
  }
}

}  // namespace

std::string printed_text(std::string_view kernel, const MessageSite& site,
                         const std::uint64_t* arguments, std::string_view sent_text) {
  const auto refuse = [&](std::string_view problem) {
    fail<KernelFault>("{}: kernel '{}': {}", site.location, kernel, problem);
  };
  const Format format = parse_format(site.text.empty() ? take_string(sent_text) : site.text);
  if (const auto problem = misfit(format, site.arguments, IntegerWidths::checked)) refuse(*problem);

  const PlainLocale locale;
  std::string text;
  std::size_t next = 0;
  for (FormatPiece piece : format.pieces) {
    text += piece.text;
    if (piece.letter == 0) continue;
    if (piece.width == FormatPiece::absent) piece.width = 0;
    for (int* number : {&piece.width, &piece.precision}) {
      if (*number == FormatPiece::from_argument) *number = static_cast<int>(arguments[next++]);
    }
    if (std::max<std::int64_t>(std::abs(std::int64_t{piece.width}),
                               piece.letter == 's' ? 0 : piece.precision) >
        FormatPiece::max_number) {
      refuse(fmt::format("printf's '{}' was given a width or precision beyond the limit of {}",
                         piece.written, FormatPiece::max_number));
    }
    const SentArgument& argument = site.arguments[next];
    const bool is_sent = argument.type == SentArgument::Type::sent_text;
    append_value(text, piece, arguments[next++], is_sent ? take_string(sent_text) : argument.text);
  }
  return text;
}

}  // namespace crosswarp

// printf and failed assertions. Each message carries its own format and types.
#pragma once

#include <apple/outbox.h>

namespace crosswarp {
namespace apple {

/// As `SentArgument::Type`, but a `real` has a float's bits.
enum class Type : uint { int32, int64, real, pointer, sent_text = 5 };

constant constexpr uint max_text = 1 << 20;

struct Argument {
  Type type;
  ulong value;
  uint text_bytes;  ///< With the final zero; 0 unless a `%s` takes it.
};

inline Argument describe(int value) { return {Type::int32, uint(value), 0}; }
inline Argument describe(uint value) { return {Type::int32, value, 0}; }
inline Argument describe(long value) { return {Type::int64, ulong(value), 0}; }
inline Argument describe(ulong value) { return {Type::int64, value, 0}; }
inline Argument describe(float value) { return {Type::real, as_type<uint>(value), 0}; }
inline Argument describe(half value) { return describe(float(value)); }
inline Argument describe(bfloat value) { return describe(float(value)); }
inline Argument describe(decltype(nullptr)) { return {Type::pointer, 0, 0}; }
template <class Pointer>
metal::enable_if_t<metal::is_pointer<Pointer>::value, Argument> describe(Pointer value) {
  return {Type::pointer, reinterpret_cast<ulong>(value), 0};
}

template <class Text>
auto character(Text text, uint at, int) -> decltype(char(text[at])) {
  return char(text[at]);
}
template <class Other>
char character(Other, uint, long) {
  return 0;
}

template <class Text>
uint bytes_of_text(Text text, uint limit) {
  uint length = 0;
  while (length < limit && character(text, length, 0) != 0) ++length;
  return length + 1;
}

template <class Text>
device uchar* copy_text(Text text, uint bytes, device uchar* to) {
  for (uint at = 0; at < bytes; ++at) to[at] = at + 1 < bytes ? character(text, at, 0) : 0;
  return to + bytes;
}

/// If a `%s` takes that argument, the most characters that it prints; else -1.
template <class Format>
int text_limit(Format format, uint argument, int previous_value) {
  uint next = 0;
  for (uint at = 0; format[at] != 0; ++at) {
    if (format[at] != '%') continue;
    int precision = -1;
    for (++at; format[at] != 0; ++at) {
      const char c = format[at];
      if (c == '*' && next++ == argument) return -1;
      if (c == '*' && precision == 0) precision = previous_value;
      if (c == '.') precision = 0;
      if (c >= '0' && c <= '9' && precision >= 0) precision = precision * 10 + (c - '0');
      const bool is_length = c == 'h' || c == 'l' || c == 'L' || c == 'z' || c == 'j' || c == 't';
      if (c == '%' || (c >= 'A' && !is_length)) break;
    }
    if (format[at] == 0) break;
    if (format[at] == '%' || next++ != argument) continue;
    return format[at] != 's' ? -1 : precision < 0 ? int(max_text) : precision;
  }
  return -1;
}

/// Returns the bytes of the texts. `described[index]` is the argument before this one.
template <class Format>
uint describe_all(Format, thread Argument*, uint) {
  return 0;
}
template <class Format, class First, class... Rest>
uint describe_all(Format format, thread Argument* described, uint index, First first,
                  Rest... rest) {
  Argument argument = apple::describe(first);
  const int limit =
      metal::is_pointer<First>::value ? text_limit(format, index, int(described[index].value)) : -1;
  if (limit >= 0) {
    argument.type = Type::sent_text;
    argument.text_bytes = bytes_of_text(first, argument.value == 0 ? 0 : uint(limit));
  }
  described[index + 1] = argument;
  return argument.text_bytes + apple::describe_all(format, described, index + 1, rest...);
}

inline void write_all(thread Argument*, uint, device uchar*) {}
template <class First, class... Rest>
void write_all(thread Argument* described, uint place, device uchar* text, First first,
               Rest... rest) {
  outbox()->words[place] = uint(described->type);
  outbox()->words[place + 1] = described->value;
  apple::write_all(described + 1, place + 2, copy_text(first, described->text_bytes, text),
                   rest...);
}

template <class Text>
void fail(Text text) {
  const uint bytes = bytes_of_text(text, max_text);
  const uint place = begin_message(Message::failure, (bytes + 7) / 8);
  if (place != 0) copy_text(text, bytes, bytes_at(place));
}

}  // namespace apple
}  // namespace crosswarp

template <class Format, class... Arguments>
int crosswarp_printf(Format format, Arguments... arguments) {
  namespace apple = crosswarp::apple;
  constexpr uint count = sizeof...(Arguments);
  apple::Argument described[count + 1] = {};
  const uint format_bytes = apple::bytes_of_text(format, apple::max_text);
  const uint bytes = format_bytes + apple::describe_all(format, described, 0, arguments...);
  const uint place = apple::begin_message(apple::Message::print, 1 + 2 * count + (bytes + 7) / 8);
  if (place == 0) return -1;
  apple::outbox()->words[place] = count;
  apple::write_all(described + 1, place + 1,
                   apple::copy_text(format, format_bytes, apple::bytes_at(place + 1 + 2 * count)),
                   arguments...);
  return int(count);
}

#define printf crosswarp_printf
#define __cw_fail ::crosswarp::apple::fail

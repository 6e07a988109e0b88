// printf, for both languages. Metal itself has none.
#pragma once

#include <intrinsics.h>

template <class Character, class... Arguments>
int printf(const Character* format, Arguments... arguments) {
  static_assert(sizeof(Character) == 1, "printf's format must be a string");
  static_assert((__is_scalar(Arguments) && ...),
                "printf takes only numbers, pointers and strings; convert this argument, or print "
                "each of its components");
  return __cw_print((const char*)format, arguments...);
}
